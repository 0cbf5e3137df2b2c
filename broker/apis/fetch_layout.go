package apis

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Version 7 of Fetch adds sessions, 11 lets consumers read from followers, 12 adds the
// check for divergence, 13 names topics by id, 15 adds the follower's broker epoch, and
// 16 names the leader in a refusal. 17 and 18 add fields for Kafka's own quorum.

// readCommitted is the isolation level of a consumer that skips aborted transactions.
const readCommitted = 1

func checkIsolationLevel(level int8) error {
	if level < 0 || level > readCommitted {
		return kerr.InvalidRequest
	}
	return nil
}

// expandFetchSession makes a request that builds on a session name all of its partitions,
// or else responds to it.
func (h *Handlers) expandFetchSession(r *threads.Request, request *kmsg.FetchRequest) (expanded bool) {
	if err := h.FetchSessions.Expand(r.Session.Principal(), request, time.Now()); err != nil {
		r.Reply(&kmsg.FetchResponse{ErrorCode: wire.Code(err)})
		return false
	}
	if request.SessionEpoch <= 0 {
		return true // it was full already
	}
	if err := r.Budget.Charge(request); err != nil {
		r.Disconnect(err)
		return false
	}
	return true
}

// dropRepeatedPartitions protects producers: each of their writes has to look at
// every entry of the fetches that wait for it.
func dropRepeatedPartitions(request *kmsg.FetchRequest) {
	named := fields.Seen[namedPartition]{}
	for i, topic := range request.Topics {
		request.Topics[i].Partitions = slices.DeleteFunc(topic.Partitions, func(wanted kmsg.FetchRequestTopicPartition) bool {
			return named.Again(namedPartition{topic.Topic, topic.TopicID, wanted.Partition})
		})
	}
}

func (h *Handlers) decodeFetch(r *threads.Request, request *kmsg.FetchRequest) *replication.Fetch {
	dropRepeatedPartitions(request)
	maxBytes := min(request.MaxBytes, h.Config.FetchMaxBytes)
	fetch := &replication.Fetch{
		ReplicaID: request.ReplicaID, BrokerEpoch: request.ReplicaState.Epoch, AnyReplica: request.Version >= 11,
		MaxWait: fields.Milliseconds(request.MaxWaitMillis), MinBytes: int(min(request.MinBytes, maxBytes)), MaxBytes: int(maxBytes),
		ReadCommitted: request.IsolationLevel == readCommitted, Rack: request.Rack,
	}
	if request.Version >= 15 {
		fetch.ReplicaID = request.ReplicaState.ID
	}
	for _, topic := range request.Topics {
		name, refusal := fields.TopicName(h.Image(), topic.Topic, topic.TopicID, request.Version >= 13)
		if refusal == nil || fetch.FromFollower() {
			refusal = cmp.Or(mayFetch(r, fetch, name), refusal)
		}
		refusal = cmp.Or(checkIsolationLevel(request.IsolationLevel), refusal)
		for _, wanted := range topic.Partitions {
			fetch.Partitions = append(fetch.Partitions, &replication.FetchPartition{
				TopicPartition: metadata.TopicPartition{Topic: name, Partition: wanted.Partition},
				TopicID:        topic.TopicID, MaxBytes: int(wanted.PartitionMaxBytes), Err: refusal,
				Position: replication.Position{
					CurrentLeaderEpoch: wanted.CurrentLeaderEpoch, FetchOffset: wanted.FetchOffset,
					LastFetchedEpoch: wanted.LastFetchedEpoch, LogStartOffset: wanted.LogStartOffset,
				},
			})
		}
	}
	return fetch
}

// mayFetch asks more of a follower: it reads what is not committed, and its word moves the high watermark.
func mayFetch(r *threads.Request, fetch *replication.Fetch, topic string) error {
	if !fetch.FromFollower() {
		return r.Session.Authorize(security.Read, security.Topic(topic))
	}
	if r.Session.Authorize(security.ClusterAction, security.Cluster) != nil {
		return kerr.TopicAuthorizationFailed
	}
	return nil
}

// encodeFetch leaves the records in their files: the frame only says where they are.
func (h *Handlers) encodeFetch(r *threads.Request, request *kmsg.FetchRequest, fetch *replication.Fetch) *wire.Frame {
	response := &kmsg.FetchResponse{ThrottleMillis: int32(r.Throttle.Milliseconds())}
	var regions []*wire.Region
	for _, topic := range request.Topics {
		results := kmsg.FetchResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		for range topic.Partitions {
			p := fetch.Partitions[len(regions)]
			encoded := encodeFetched(p, fetch.FromFollower())
			encoded.AbortedTransactions = abortedTransactions(request, p)
			results.Partitions = append(results.Partitions, encoded)
			regions = append(regions, p.Result.Records)
		}
		response.Topics = append(response.Topics, results)
	}
	if request.Version >= fetchNamesLeader {
		h.addFetchLeaders(response, fetch, r.Listener)
	}
	regions = h.FetchSessions.Trim(r.Session.Principal(), request, response, regions, time.Now())
	countFetch(r, fetch, response)
	return wire.EncodeFetch(r.Header, response, regions)
}

// countFetch adds a response to the metrics.
func countFetch(r *threads.Request, fetch *replication.Fetch, response *kmsg.FetchResponse) {
	fetch.CountBytesOut()
	r.CountErrors(response)
	if fetch.FromFollower() {
		r.CountAlsoAs(threads.FetchFollower)
	} else {
		r.CountAlsoAs(threads.FetchConsumer)
	}
}

func encodeFetched(p *replication.FetchPartition, forFollower bool) kmsg.FetchResponseTopicPartition {
	encoded := kmsg.NewFetchResponseTopicPartition()
	encoded.Partition, encoded.ErrorCode, encoded.HighWatermark = p.Partition, wire.Code(p.Err), -1
	// A follower that is out of range needs to know where to start again.
	if p.Err == nil || forFollower && errors.Is(p.Err, kerr.OffsetOutOfRange) {
		encoded.HighWatermark, encoded.LastStableOffset = p.Result.HighWatermark, p.Result.LastStableOffset
		encoded.LogStartOffset = p.Result.LogStartOffset
	}
	if diverging := p.Result.DivergingEpoch; diverging != nil {
		encoded.DivergingEpoch.Epoch, encoded.DivergingEpoch.EndOffset = diverging.Epoch, diverging.EndOffset
	}
	if p.Result.PreferredReadReplica != nil {
		encoded.PreferredReadReplica = *p.Result.PreferredReadReplica
	}
	return encoded
}

// abortedTransactions is null unless a read_committed consumer has read the log. As in
// Kafka, a partition that does not exist gets an empty list too.
func abortedTransactions(
	request *kmsg.FetchRequest, p *replication.FetchPartition,
) []kmsg.FetchResponseTopicPartitionAbortedTransaction {
	unknown := errors.Is(p.Err, kerr.UnknownTopicOrPartition) || errors.Is(p.Err, kerr.UnknownTopicID) ||
		errors.Is(p.Err, kerr.TopicAuthorizationFailed)
	wasRead := p.Err == nil && p.Result.DivergingEpoch == nil && p.Result.PreferredReadReplica == nil
	if !unknown && (!wasRead || request.IsolationLevel != readCommitted) {
		return nil
	}
	aborted := make([]kmsg.FetchResponseTopicPartitionAbortedTransaction, len(p.Result.Aborted))
	for i, entry := range p.Result.Aborted {
		aborted[i].ProducerID = entry.ProducerID
		aborted[i].FirstOffset = entry.FirstOffset
	}
	return aborted
}
