package replication

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// exchange returns a response for each request. If the leader no longer has the fetch
// session, it asks again at once, in full.
func (f *fetcher) exchange(ctx context.Context, requests []fetchRequest, wait time.Duration) ([]fetchResponse, error) {
	responses, err := f.exchangeOnce(ctx, requests, wait)
	if isSessionError(err) {
		f.session.restart()
		responses, err = f.exchangeOnce(ctx, requests, wait)
	}
	if err != nil {
		f.session.restart()
	}
	return responses, err
}

// exchangeOnce sends an ordinary Fetch. Only ReplicaState sets it apart from a consumer's.
func (f *fetcher) exchangeOnce(ctx context.Context, requests []fetchRequest, wait time.Duration) ([]fetchResponse, error) {
	cfg, image := f.manager.config, f.manager.hosted.Load().image
	endpoint, found := image.Brokers[f.leader].Endpoint(cfg.InterBrokerListener)
	if !found {
		return nil, fmt.Errorf("it advertises no listener named %s, which is our inter.broker.listener.name", cfg.InterBrokerListener)
	}
	request := f.session.encode(requests, cfg.ReplicaFetchMaxBytes)
	request.MaxBytes = cfg.ReplicaFetchResponseMaxBytes
	request.MaxWaitMillis = int32(wait.Milliseconds())
	request.ReplicaState.ID = cfg.NodeID
	request.ReplicaState.Epoch = image.Brokers[cfg.NodeID].Epoch

	ctx, cancel := context.WithTimeout(ctx, cfg.ReplicaSocketTimeout)
	defer cancel()
	response, err := f.connection.Request(ctx, endpoint.Address(), request)
	if err != nil {
		return nil, err
	}
	return f.session.complete(requests, response.(*kmsg.FetchResponse))
}

// encode makes the session's next request.
func (s *fetchSession) encode(requests []fetchRequest, partitionMaxBytes int32) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.Version = 15
	request.MinBytes = 1
	request.SessionID = s.id
	request.SessionEpoch = s.epoch
	changed, forgotten := s.changes(requests)
	for _, q := range changed {
		id := q.id()
		last := len(request.Topics) - 1
		if last < 0 || request.Topics[last].TopicID != id.topicID {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{TopicID: id.topicID})
			last++
		}
		entry := kmsg.NewFetchRequestTopicPartition()
		entry.Partition = id.partition
		entry.PartitionMaxBytes = partitionMaxBytes
		entry.CurrentLeaderEpoch = q.position.CurrentLeaderEpoch
		entry.FetchOffset = q.position.FetchOffset
		entry.LastFetchedEpoch = q.position.LastFetchedEpoch
		entry.LogStartOffset = q.position.LogStartOffset
		request.Topics[last].Partitions = append(request.Topics[last].Partitions, entry)
	}
	for _, id := range forgotten {
		request.ForgottenTopics = append(request.ForgottenTopics,
			kmsg.FetchRequestForgottenTopic{TopicID: id.topicID, Partitions: []int32{id.partition}})
	}
	return request
}

// decodeResponses goes by partition. In a session the leader chooses the order.
func decodeResponses(response *kmsg.FetchResponse) map[partitionID]fetchResponse {
	responses := map[partitionID]fetchResponse{}
	for _, topic := range response.Topics {
		for _, entry := range topic.Partitions {
			got := fetchResponse{
				err: kerr.ErrorForCode(entry.ErrorCode), records: entry.RecordBatches,
				logStartOffset: entry.LogStartOffset, highWatermark: entry.HighWatermark,
			}
			if entry.DivergingEpoch.EndOffset >= 0 {
				got.divergingEpoch = &EpochEndOffset{entry.DivergingEpoch.Epoch, entry.DivergingEpoch.EndOffset}
			}
			responses[partitionID{topicID: topic.TopicID, partition: entry.Partition}] = got
		}
	}
	return responses
}
