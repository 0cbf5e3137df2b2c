package inspect

import (
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// decoded lists the only requests whose bodies are looked into. None has a credential.
var decoded = []kmsg.Key{
	kmsg.ApiVersions, kmsg.Metadata, kmsg.FindCoordinator, kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.OffsetForLeaderEpoch,
	kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.LeaveGroup, kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit, kmsg.OffsetFetch,
	kmsg.InitProducerID, kmsg.AddPartitionsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn,
}

func readRequest(image *metadata.Image, request *threads.Request) *Exchange {
	e := &Exchange{
		Began: time.Now(), Client: request.Client, CorrelationID: request.CorrelationID,
		ClientID: clip(request.ClientID), API: kmsg.NameForKey(request.Key),
	}
	if !slices.Contains(decoded, kmsg.Key(request.Key)) {
		return e
	}
	body, err := wire.DecodeWithinLimits(request.Header, request.Body)
	if err != nil {
		return e // its handler finds the same, and hangs up
	}
	e.readConnecting(image, body)
	e.readRecords(image, body)
	e.readMembership(body)
	e.readCommits(image, body)
	e.readTransaction(body)
	return e
}

func (e *Exchange) readConnecting(image *metadata.Image, body kmsg.Request) {
	switch r := body.(type) {
	case *kmsg.ApiVersionsRequest:
		e.Software = clip(strings.TrimSpace(r.ClientSoftwareName + " " + r.ClientSoftwareVersion))
	case *kmsg.MetadataRequest:
		for _, topic := range r.Topics {
			e.addTopics(topicName(image, orEmpty(topic.Topic), topic.TopicID))
		}
	case *kmsg.FindCoordinatorRequest:
		key := r.CoordinatorKey
		if len(r.CoordinatorKeys) > 0 {
			key = r.CoordinatorKeys[0]
		}
		if r.CoordinatorType == 0 {
			e.Group = clip(key)
		} else {
			e.TransactionID = clip(key)
		}
	}
}

func (e *Exchange) readRecords(image *metadata.Image, body kmsg.Request) {
	switch r := body.(type) {
	case *kmsg.ProduceRequest:
		e.Acks = r.Acks
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				part := e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition)
				if batch, err := records.FirstBatch(p.Records); err == nil {
					part.Count = int64(batch.Count())
					e.addProducer(batch.ProducerID())
				}
			}
		}
	case *kmsg.FetchRequest:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).Offset = p.FetchOffset
			}
		}
	case *kmsg.ListOffsetsRequest:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topic.Topic, p.Partition).Asked = p.Timestamp
			}
		}
	case *kmsg.OffsetForLeaderEpochRequest:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topic.Topic, p.Partition).Asked = int64(p.LeaderEpoch)
			}
		}
	}
}

func (e *Exchange) readMembership(body kmsg.Request) {
	switch r := body.(type) {
	case *kmsg.JoinGroupRequest:
		e.setMember(r.Group, r.MemberID, 0)
		var subscription kmsg.ConsumerMemberMetadata
		if r.ProtocolType == "consumer" && len(r.Protocols) > 0 && subscription.ReadFrom(r.Protocols[0].Metadata) == nil {
			e.addTopics(subscription.Topics...)
		}
	case *kmsg.SyncGroupRequest:
		e.setMember(r.Group, r.MemberID, r.Generation)
	case *kmsg.HeartbeatRequest:
		e.setMember(r.Group, r.MemberID, r.Generation)
	case *kmsg.LeaveGroupRequest:
		e.setMember(r.Group, r.MemberID, -1)
		if len(r.Members) == 1 { // a tool may remove many, and is none of them
			e.Member = clip(r.Members[0].MemberID)
		}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		e.setMember(r.Group, r.MemberID, r.MemberEpoch)
		e.addTopics(r.SubscribedTopicNames...)
	}
}

// readCommits leaves the partitions of an OffsetFetch to its response, as the request may ask for all.
func (e *Exchange) readCommits(image *metadata.Image, body kmsg.Request) {
	switch r := body.(type) {
	case *kmsg.OffsetFetchRequest:
		e.Group = clip(r.Group)
		if len(r.Groups) > 0 {
			e.Group = clip(r.Groups[0].Group)
		}
	case *kmsg.OffsetCommitRequest:
		e.setMember(r.Group, r.MemberID, r.Generation)
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).Offset = p.Offset
			}
		}
	case *kmsg.TxnOffsetCommitRequest:
		e.Group = clip(r.Group)
		e.addProducer(r.ProducerID)
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).Offset = p.Offset
			}
		}
	}
}

func (e *Exchange) readTransaction(body kmsg.Request) {
	switch r := body.(type) {
	case *kmsg.InitProducerIDRequest:
		e.TransactionID = clip(orEmpty(r.TransactionalID))
		if r.Version >= 3 {
			e.addProducer(r.ProducerID)
		}
	case *kmsg.AddPartitionsToTxnRequest:
		e.TransactionID = clip(r.TransactionalID)
	case *kmsg.EndTxnRequest:
		e.TransactionID, e.Commit = clip(r.TransactionalID), r.Commit
		e.addProducer(r.ProducerID)
	}
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
