package replication

import (
	"slices"
	"sync"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// throttle measures what a broker's throttled replicas have sent, or fetched, in the
// last few windows. Bytes are counted after they have gone, so one fetch may be far
// over the limit. The next then waits until the average has come down.
//
// In Kafka: ReplicationQuotaManager and SimpleRate.
type throttle struct {
	setting string
	config  *config.Broker

	mu        sync.Mutex       // guards the rest; taken after Partition.mu
	limit     int64            // in bytes a second
	windows   []throttleWindow // oldest first
	explained map[metadata.TopicPartition]bool
}

type throttleWindow struct {
	opened time.Time
	bytes  int
}

func newThrottles(cfg *config.Broker) throttles {
	return throttles{
		leader:   newThrottle(cfg, "leader.replication.throttled.rate"),
		follower: newThrottle(cfg, "follower.replication.throttled.rate"),
	}
}

func newThrottle(cfg *config.Broker, setting string) *throttle {
	return &throttle{setting: setting, config: cfg, explained: map[metadata.TopicPartition]bool{}}
}

func (t throttles) setLimits(inForce *config.Broker) {
	t.leader.setLimit(inForce.LeaderThrottledRate)
	t.follower.setLimit(inForce.FollowerThrottledRate)
}

func (t *throttle) setLimit(limit int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if limit != t.limit {
		t.limit = limit
		clear(t.explained)
	}
}

func (t *throttle) record(bytes int, now time.Time) {
	if bytes == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetOldWindows(now)
	if len(t.windows) == 0 || now.Sub(t.windows[len(t.windows)-1].opened) >= t.config.ReplicationQuotaWindow {
		t.windows = append(t.windows, throttleWindow{opened: now})
	}
	t.windows[len(t.windows)-1].bytes += bytes
}

// rate is in bytes a second, over one window at least. The caller holds the lock.
func (t *throttle) rate(now time.Time) int64 {
	t.forgetOldWindows(now)
	if len(t.windows) == 0 {
		return 0
	}
	total := 0
	for _, window := range t.windows {
		total += window.bytes
	}
	elapsed := max(now.Sub(t.windows[0].opened), t.config.ReplicationQuotaWindow)
	return int64(float64(total) / elapsed.Seconds())
}

func (t *throttle) forgetOldWindows(now time.Time) {
	memory := time.Duration(t.config.ReplicationQuotaWindows) * t.config.ReplicationQuotaWindow
	t.windows = slices.DeleteFunc(t.windows, func(window throttleWindow) bool { return now.Sub(window.opened) >= memory })
}
