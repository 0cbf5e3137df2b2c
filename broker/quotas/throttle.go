package quotas

import (
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/threads"
)

// throttle counts a request's bytes against its client's quota. A client that is
// over it gets no error. It gets its response at once, with the length of a pause,
// and its connection is not read for that long (KIP-219).
//
// A producer's records are in the log by now. A consumer's have not left yet, so
// they are withheld, and counted when it comes back for them.
//
// In Kafka: ClientQuotaManager. Lab 6.
func (m *Manager) throttle(r *threads.Request, setting string, bytes int) (withhold bool) {
	q, limited := m.quotaOf(r, setting)
	if !limited {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	rate := m.rateOf(setting, q, now)
	earlier := rate.forget(q, now)
	r.Throttle = rate.add(q, now, bytes).Truncate(time.Millisecond)
	if r.Throttle == 0 {
		return false
	}
	m.explainPause(r, setting, q, earlier+bytes)
	// A batch that is over the quota all by itself would be withheld for ever.
	withhold = setting == config.ConsumerByteRate && earlier > 0
	if withhold {
		rate.takeBack(bytes)
	}
	return withhold
}
