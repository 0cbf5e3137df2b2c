package replication

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// exchange sends an ordinary Fetch. Only ReplicaState sets it apart from a consumer's.
func (f *fetcher) exchange(ctx context.Context, requests []fetchRequest, wait time.Duration) ([]fetchResponse, error) {
	cfg, image := f.manager.config, f.manager.hosted.Load().image
	endpoint, found := image.Brokers[f.leader].Endpoint(cfg.InterBrokerListener)
	if !found {
		return nil, fmt.Errorf("it advertises no listener named %s, which is our inter.broker.listener.name", cfg.InterBrokerListener)
	}
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MinBytes, request.MaxBytes = 15, 1, cfg.ReplicaFetchResponseMaxBytes
	request.MaxWaitMillis = int32(wait.Milliseconds())
	request.ReplicaState.ID, request.ReplicaState.Epoch = cfg.NodeID, image.Brokers[cfg.NodeID].Epoch
	for _, q := range requests {
		entry := kmsg.NewFetchRequestTopicPartition()
		entry.Partition, entry.PartitionMaxBytes = q.partition.replica.name.Partition, cfg.ReplicaFetchMaxBytes
		entry.CurrentLeaderEpoch, entry.FetchOffset = q.position.CurrentLeaderEpoch, q.position.FetchOffset
		entry.LastFetchedEpoch, entry.LogStartOffset = q.position.LastFetchedEpoch, q.position.LogStartOffset
		if last := len(request.Topics) - 1; last < 0 || request.Topics[last].TopicID != q.partition.replica.topicID {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{TopicID: q.partition.replica.topicID})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, entry)
	}

	ctx, cancel := context.WithTimeout(ctx, cfg.ReplicaSocketTimeout)
	defer cancel()
	response, err := f.connection.Request(ctx, endpoint.Address(), request)
	if err != nil {
		return nil, err
	}
	return decodeResponses(response.(*kmsg.FetchResponse), len(requests))
}

// decodeResponses relies on a leader answering in the order in which it was asked.
func decodeResponses(response *kmsg.FetchResponse, expected int) (responses []fetchResponse, err error) {
	for _, topic := range response.Topics {
		for _, entry := range topic.Partitions {
			got := fetchResponse{
				err: kerr.ErrorForCode(entry.ErrorCode), records: entry.RecordBatches,
				logStartOffset: entry.LogStartOffset, highWatermark: entry.HighWatermark,
			}
			if entry.DivergingEpoch.EndOffset >= 0 {
				got.divergingEpoch = &EpochEndOffset{entry.DivergingEpoch.Epoch, entry.DivergingEpoch.EndOffset}
			}
			responses = append(responses, got)
		}
	}
	if len(responses) != expected {
		return nil, errors.New("its response does not match the request")
	}
	return responses, nil
}
