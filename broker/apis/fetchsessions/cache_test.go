package fetchsessions

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

var start = time.Unix(0, 0)

// reader has a session in a cache, whose partitions are all empty.
type reader struct {
	cache              *Cache
	principal          string
	replica, id, epoch int32
	errorCode          int16
}

// begin adds some partitions, and returns a function that responds.
func (r *reader) begin(from, to int32, now time.Time) (respond func() error) {
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.ReplicaState.ID, request.SessionID, request.SessionEpoch = 15, r.replica, r.id, r.epoch
	request.Topics = []kmsg.FetchRequestTopic{{}}
	for partition := from; partition < to; partition++ {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.FetchRequestTopicPartition{Partition: partition})
	}
	if err := r.cache.Expand(r.principal, request, now); err != nil {
		return func() error { return err }
	}
	r.epoch = wire.NextSessionEpoch(r.epoch)
	return func() error {
		response := &kmsg.FetchResponse{Topics: []kmsg.FetchResponseTopic{{}}}
		for _, wanted := range request.Topics[0].Partitions {
			result := kmsg.NewFetchResponseTopicPartition()
			result.Partition, result.ErrorCode = wanted.Partition, r.errorCode
			response.Topics[0].Partitions = append(response.Topics[0].Partitions, result)
		}
		r.cache.Trim(r.principal, request, response, make([]*wire.Region, len(request.Topics[0].Partitions)), now)
		if response.ErrorCode == 0 {
			r.id = response.SessionID
		}
		return kerr.ErrorForCode(response.ErrorCode)
	}
}

func (r *reader) fetch(now time.Time) error { return r.begin(0, 1, now)() }

func open(t *testing.T, cache *Cache, replica int32, now time.Time) *reader {
	r := &reader{cache: cache, principal: "User:alice", replica: replica}
	require.NoError(t, r.fetch(now))
	return r
}

func TestOnlyItsPrincipalUsesOrClosesASession(t *testing.T) {
	alice := open(t, NewCache(10), -1, start)
	for _, epoch := range []int32{alice.epoch, finalEpoch, initialEpoch} {
		bob := &reader{cache: alice.cache, principal: "User:bob", replica: -1, id: alice.id, epoch: epoch}
		err := bob.fetch(start)
		assert.Equal(t, epoch > 0, err == kerr.FetchSessionIDNotFound) //nolint:errorlint // it is not wrapped
		assert.NoError(t, alice.fetch(start))
	}
}

func TestWhoGetsASessionWhenTheCacheIsFull(t *testing.T) {
	cache := NewCache(2)
	first, second := open(t, cache, -1, start), open(t, cache, -1, start.Add(time.Second))
	assert.Zero(t, open(t, cache, -1, start.Add(evictAfter)).id, "sessions in use stay")
	impostor := &reader{cache: cache, replica: 2, errorCode: kerr.ClusterAuthorizationFailed.Code}
	require.NoError(t, impostor.fetch(start))
	assert.Zero(t, impostor.id)

	now := start.Add(time.Minute)
	parked := first.begin(0, 1, now)
	follower := open(t, cache, 2, now)
	assert.NotZero(t, follower.id)
	assert.ErrorIs(t, second.fetch(now), kerr.FetchSessionIDNotFound, "it was used least recently")
	assert.NotZero(t, open(t, cache, 3, now).id)
	assert.ErrorIs(t, parked(), kerr.FetchSessionIDNotFound)
	assert.Zero(t, open(t, cache, 4, now).id, "followers do not evict each other")

	require.NoError(t, follower.fetch(now.Add(time.Minute)))
	now = now.Add(evictAfter + time.Second)
	assert.NotZero(t, open(t, cache, -1, now).id)
	assert.NoError(t, follower.fetch(now))
	assert.Len(t, cache.sessions, 2)

	assert.Zero(t, open(t, NewCache(0), 2, start).id)
}

func TestSessionsCannotGrowWithoutLimit(t *testing.T) {
	cache := NewCache(10)
	cache.maxBytes = 100 * partitionBytes
	modest, greedy := open(t, cache, -1, start), open(t, cache, -1, start)
	require.NoError(t, greedy.begin(0, 99, start)())
	assert.Zero(t, open(t, cache, -1, start).id)
	assert.ErrorIs(t, greedy.begin(99, 100, start)(), kerr.FetchSessionIDNotFound)
	assert.NoError(t, modest.fetch(start))
	assert.Equal(t, partitionBytes, cache.bytes)

	alone := open(t, NewCache(10), -1, start)
	assert.ErrorIs(t, alone.begin(0, maxSessionBytes/partitionBytes+1, start)(), kerr.FetchSessionIDNotFound)
}

func TestARequestThatWasOvertakenIsRefused(t *testing.T) {
	r := open(t, NewCache(1), -1, start)
	r.epoch, r.cache.sessions[r.id].epoch = math.MaxInt32, math.MaxInt32
	earlier := r.begin(0, 1, start)
	assert.NoError(t, r.fetch(start), "the epoch wraps round")
	assert.ErrorIs(t, earlier(), kerr.InvalidFetchSessionEpoch)
}
