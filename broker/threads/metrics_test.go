package threads

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

func TestASharedClockAddsUpThreadsThatAreStillInside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock sharedClock
		clock.enter()
		time.Sleep(time.Second)
		clock.enter()
		time.Sleep(2 * time.Second)
		assert.Equal(t, 5*time.Second, clock.total())
		clock.leave()
		time.Sleep(time.Second)
		clock.leave()
		time.Sleep(time.Hour)
		assert.Equal(t, 6*time.Second, clock.total())
	})
}

// taken is a request as a handler has it.
func taken(q *RequestQueue, key kmsg.Key, version int16) *Request {
	q.Put(&Request{Header: wire.Header{Key: key.Int16(), Version: version}}, nil)
	return q.take(nil)
}

var threePartitions = &kmsg.FetchResponse{Topics: []kmsg.FetchResponseTopic{
	{Partitions: []kmsg.FetchResponseTopicPartition{{ErrorCode: 6}, {ErrorCode: -1}}},
	{Partitions: []kmsg.FetchResponseTopicPartition{{ErrorCode: 6}}},
}}

func TestEveryErrorCodeOfAResponseIsCounted(t *testing.T) {
	q := NewRequestQueue(1)
	taken(q, kmsg.Fetch, 12).CountErrors(threePartitions)
	assert.Equal(t, []ErrorCount{{Key: 1, Code: -1, Count: 1}, {Key: 1, Code: 0, Count: 1}, {Key: 1, Code: 6, Count: 2}}, q.Errors())
}

func TestCountingARequestAllocatesNothing(t *testing.T) {
	q := NewRequestQueue(1)
	request := taken(q, kmsg.Fetch, 12)
	request.CountAlsoAs(FetchFollower)
	const runs = 2 * rememberedTimings
	assert.Zero(t, testing.AllocsPerRun(runs-1, func() { // which runs once more, to warm up
		request.CountErrors(threePartitions)
		q.Sent(request, "network")
	}))
	counted := q.Metrics()
	require.Len(t, counted, 2)
	for _, name := range []string{"Fetch", FetchFollower} {
		assert.Equal(t, map[int16]int64{12: runs}, counted[name].ByVersion)
		assert.Len(t, counted[name].Latest, rememberedTimings)
	}
}

func TestVersionsThatDoNotExistGetNoCounter(t *testing.T) {
	q := NewRequestQueue(1)
	for _, version := range []int16{-1, 3, 3000} {
		q.Sent(taken(q, kmsg.ApiVersions, version), "network")
	}
	assert.Equal(t, map[int16]int64{3: 1}, q.Metrics()["ApiVersions"].ByVersion)
}
