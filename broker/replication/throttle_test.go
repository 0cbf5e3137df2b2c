package replication

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// A follower asks every 100 ms for ten minutes, and gets 1 MB whenever it may.
func TestAThrottleKeepsToItsRate(t *testing.T) {
	const seconds, fetched = 600, 1 << 20
	for _, limit := range []int64{200_000, 1_000_000, 5_000_000} {
		throttle := newThrottle(&config.Broker{ReplicationQuotaWindows: 11, ReplicationQuotaWindow: time.Second}, "rate")
		throttle.limit = limit
		total := 0
		for tick := range seconds * 10 {
			now := time.Unix(0, 0).Add(time.Duration(tick) * 100 * time.Millisecond)
			if !throttle.holdsBack(metadata.TopicPartition{}, 2, now) {
				throttle.record(fetched, now)
				total += fetched
			}
		}
		t.Log(limit, total/seconds)
		assert.InEpsilon(t, limit, total/seconds, 0.15)
	}
}
