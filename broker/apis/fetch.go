package apis

import (
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/wire"
)

// fetch reads records, for a consumer or for a follower. The request says where
// to read: a broker keeps no position for anyone.
//
// Version 7 offers sessions, which a broker may decline by answering with session
// id 0, as this one does. 11 lets consumers read from followers, 12 adds the check
// for divergence, 13 names topics by id, and 15 adds the follower's broker epoch.
func (s *Server) fetch(c *call, request *kmsg.FetchRequest) {
	response := &kmsg.FetchResponse{}
	if request.SessionEpoch > 0 {
		response.ErrorCode = kerr.FetchSessionIDNotFound.Code
		c.reply(response)
		return
	}
	dropRepeatedPartitions(request)
	fetch := s.fetchFor(request)
	s.fitToQuota(c, fetch)
	stopWaiting := s.Replicas.Fetch(fetch, func(results []replication.Fetched) {
		regions, size := make([]*wire.Region, len(results)), 0
		for i, result := range results {
			if regions[i] = result.Records; result.Records != nil {
				size += int(result.Records.Length)
			}
		}
		for _, topic := range request.Topics {
			answers := kmsg.FetchResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for i, partition := range topic.Partitions {
				answers.Partitions = append(answers.Partitions, fetchAnswer(partition.Partition, results[i], fetch.Follower >= 0))
			}
			response.Topics, results = append(response.Topics, answers), results[len(topic.Partitions):]
		}
		if fetch.Follower < 0 {
			regions = s.throttleFetch(c, response, regions, size)
		}
		c.Respond(wire.EncodeFetch(c.Header, response, regions))
	})
	c.IfAbandoned(stopWaiting)
}

// dropRepeatedPartitions protects producers: each of their writes has to look at
// every entry of the fetches that wait for it.
func dropRepeatedPartitions(request *kmsg.FetchRequest) {
	named := seen[namedPartition]{}
	for i, topic := range request.Topics {
		request.Topics[i].Partitions = slices.DeleteFunc(topic.Partitions, func(wanted kmsg.FetchRequestTopicPartition) bool {
			return named.again(namedPartition{topic.Topic, topic.TopicID, wanted.Partition})
		})
	}
}

func (s *Server) fetchFor(request *kmsg.FetchRequest) *replication.Fetch {
	maxBytes := min(request.MaxBytes, s.Config.FetchMaxBytes)
	fetch := &replication.Fetch{
		Follower: request.ReplicaID, BrokerEpoch: request.ReplicaState.Epoch, AnyReplica: request.Version >= 11,
		MaxWait: milliseconds(request.MaxWaitMillis), MinBytes: int(min(request.MinBytes, maxBytes)), MaxBytes: int(maxBytes),
	}
	if request.Version >= 15 {
		fetch.Follower = request.ReplicaState.ID
	}
	for _, topic := range request.Topics {
		name, unknown := topicName(s.Image(), topic.Topic, topic.TopicID, request.Version >= 13)
		for _, wanted := range topic.Partitions {
			read := replication.Read{Err: unknown, MaxBytes: int(wanted.PartitionMaxBytes), Position: replication.Position{
				LeaderEpoch: wanted.CurrentLeaderEpoch, Offset: wanted.FetchOffset,
				LastEpoch: wanted.LastFetchedEpoch, StartOffset: wanted.LogStartOffset,
			}}
			if unknown == nil {
				read.Partition, read.Err = s.Replicas.Partition(metadata.TopicPartition{Topic: name, Partition: wanted.Partition})
			}
			// The topic may have been deleted and made again since we looked up its name.
			if read.Err == nil && request.Version >= 13 && read.Partition.Log().TopicID != topic.TopicID {
				read.Partition, read.Err = nil, kerr.InconsistentTopicID
			}
			fetch.Reads = append(fetch.Reads, read)
		}
	}
	return fetch
}

func fetchAnswer(partition int32, result replication.Fetched, forFollower bool) kmsg.FetchResponseTopicPartition {
	answer := kmsg.NewFetchResponseTopicPartition()
	answer.Partition, answer.ErrorCode, answer.HighWatermark = partition, wire.Code(result.Err), -1
	// A follower that is out of range needs to know where to start again.
	if result.Err == nil || forFollower && errors.Is(result.Err, kerr.OffsetOutOfRange) {
		// With no transactions, everything committed is also stable.
		answer.HighWatermark, answer.LastStableOffset = result.HighWatermark, result.HighWatermark
		answer.LogStartOffset = result.StartOffset
	}
	if result.Diverged != nil {
		answer.DivergingEpoch.Epoch, answer.DivergingEpoch.EndOffset = result.Diverged.Epoch, result.Diverged.End
	}
	return answer
}
