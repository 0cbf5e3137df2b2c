package replication

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fetchsessions"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// sessionLeader has a real cache, and responses that show every field of the position that it used.
type sessionLeader struct {
	cache          *fetchsessions.Cache
	highWatermarks map[partitionID]int64
}

func (l *sessionLeader) resultFor(id partitionID, at Position) fetchResponse {
	got := fetchResponse{highWatermark: l.highWatermarks[id], logStartOffset: at.LogStartOffset}
	switch {
	case at.CurrentLeaderEpoch == 1:
		got.err = kerr.FencedLeaderEpoch
	case at.LastFetchedEpoch == 1:
		got.divergingEpoch = &EpochEndOffset{EndOffset: at.FetchOffset}
	case at.FetchOffset < got.highWatermark:
		got.records = []byte{byte(at.FetchOffset)}
	}
	return got
}

func (l *sessionLeader) respond(request *kmsg.FetchRequest) *kmsg.FetchResponse {
	response := &kmsg.FetchResponse{Version: request.Version}
	response.ErrorCode = wire.Code(l.cache.Expand("", request, time.Time{}))
	if response.ErrorCode != 0 {
		return response
	}
	var regions []*wire.Region
	for _, topic := range request.Topics {
		results := kmsg.FetchResponseTopic{TopicID: topic.TopicID}
		for _, wanted := range topic.Partitions {
			got := l.resultFor(partitionID{topic.TopicID, wanted.Partition},
				Position{wanted.CurrentLeaderEpoch, wanted.FetchOffset, wanted.LastFetchedEpoch, wanted.LogStartOffset})
			result := kmsg.NewFetchResponseTopicPartition()
			result.Partition, result.ErrorCode, result.RecordBatches = wanted.Partition, wire.Code(got.err), got.records
			result.HighWatermark, result.LogStartOffset = got.highWatermark, got.logStartOffset
			if got.divergingEpoch != nil {
				result.DivergingEpoch.Epoch, result.DivergingEpoch.EndOffset = 0, got.divergingEpoch.EndOffset
			}
			results.Partitions = append(results.Partitions, result)
			regions = append(regions, nil)
			if got.records != nil {
				regions[len(regions)-1] = &wire.Region{}
			}
		}
		response.Topics = append(response.Topics, results)
	}
	l.cache.Trim("", request, response, regions, time.Time{})
	return response
}

func idleRequests(count int) (requests []fetchRequest) {
	for i := range count {
		p := &Partition{replica: replica{topicID: metadata.UUID{byte(i % 2)}, name: metadata.TopicPartition{Partition: int32(i / 2)}}}
		requests = append(requests, fetchRequest{partition: p})
	}
	return requests
}

// Logs grow and are cut, epochs change, partitions come and go, topics are made again,
// messages are lost, and the leader forgets its sessions or has no room for any.
func TestAFollowerHearsTheSameWithASessionAsWithout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	leader := &sessionLeader{cache: fetchsessions.NewCache(100), highWatermarks: map[partitionID]int64{}}
	all := idleRequests(6)
	var session fetchSession
	leftOut := 0
	for round := range 5000 {
		q := &all[random.IntN(len(all))]
		switch random.IntN(12) {
		case 0:
			leader.highWatermarks[q.id()] = random.Int64N(4)
		case 1:
			q.position.FetchOffset = random.Int64N(4)
		case 2:
			q.position.CurrentLeaderEpoch = random.Int32N(5)
		case 3:
			q.position.LastFetchedEpoch = random.Int32N(5)
		case 4:
			q.position.LogStartOffset = random.Int64N(2)
		case 5:
			q.partition.replica.topicID[1]++
		}
		if random.IntN(100) == 0 {
			leader.cache = fetchsessions.NewCache(random.IntN(5) * 100)
		}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		requests := all[random.IntN(2):]

		request := session.encode(requests, 1)
		if random.IntN(50) == 0 {
			if random.IntN(2) == 0 {
				leader.respond(request)
			}
			session.restart()
			continue
		}
		response := leader.respond(request)
		responses, err := session.complete(requests, response)
		if isSessionError(err) {
			session.restart()
			continue
		}
		require.NoError(t, err)
		for i, q := range requests {
			require.Equal(t, leader.resultFor(q.id(), q.position), responses[i], "round %d", round)
		}
		leftOut += len(requests) - len(decodeResponses(response))
	}
	assert.Greater(t, leftOut, 5000)
}

func TestAnIdleFollowerSendsUnderATenthInASession(t *testing.T) {
	requests := idleRequests(1000)
	sentInAMinute := func(slots int) (bytes int) {
		leader := &sessionLeader{cache: fetchsessions.NewCache(slots)}
		var session fetchSession
		for range 120 {
			request := session.encode(requests, 1<<20)
			bytes += len(kmsg.NewRequestFormatter().AppendRequest(nil, request, 0))
			_, err := session.complete(requests, leader.respond(request))
			require.NoError(t, err)
		}
		return bytes
	}
	assert.Less(t, sentInAMinute(1), sentInAMinute(0)/10)
}
