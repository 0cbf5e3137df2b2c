package quotas

import (
	"maps"
	"sync"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// Manager holds the rate of each user or client id that has a quota. All of its
// connections share it, and each broker counts by itself.
type Manager struct {
	config *config.Broker
	image  func() *metadata.Image
	said   events.Once

	mu    sync.Mutex // guards rates and swept
	rates map[rateKey]*byteRate
	swept time.Time
}

// NewManager returns a manager that finds the quotas in the latest image.
func NewManager(cfg *config.Broker, image func() *metadata.Image) *Manager {
	return &Manager{config: cfg, image: image, rates: map[rateKey]*byteRate{}}
}

type rateKey struct {
	setting string
	owner   owner
}

// ThrottleProduce counts a Produce, and sets its pause.
func (m *Manager) ThrottleProduce(r *threads.Request) {
	m.throttle(r, config.ProducerByteRate, len(r.Body))
}

// FitFetch cuts a consumer's fetch to what its quota could ever let through.
// Followers have no quota: a slow one would drop out of the ISR.
func (m *Manager) FitFetch(r *threads.Request, fetch *replication.Fetch) {
	if q, limited := m.quotaOf(r, config.ConsumerByteRate); limited && !fetch.FromFollower() {
		fetch.MaxBytes = int(min(q.burst(), float64(fetch.MaxBytes)))
		fetch.MinBytes = min(fetch.MinBytes, fetch.MaxBytes)
	}
}

// ThrottleFetch counts what a consumer's fetch has found, and sets its pause. It
// takes away the records that may not be sent yet.
func (m *Manager) ThrottleFetch(r *threads.Request, fetch *replication.Fetch) {
	if fetch.FromFollower() {
		return
	}
	bytes := 0
	for _, p := range fetch.Partitions {
		bytes += p.Result.Records.Bytes()
	}
	if !m.throttle(r, config.ConsumerByteRate, bytes) {
		return
	}
	for _, p := range fetch.Partitions {
		if p.Result.Records != nil {
			p.Result.Records.Release()
			p.Result.Records = nil
		}
	}
}

// rateOf also forgets, now and then, the clients that have gone quiet.
func (m *Manager) rateOf(setting string, q quota, now time.Time) *byteRate {
	if now.Sub(m.swept) > time.Minute {
		maps.DeleteFunc(m.rates, func(_ rateKey, rate *byteRate) bool { return rate.forget(q, now) == 0 })
		m.swept = now
	}
	key := rateKey{setting, q.owner}
	if m.rates[key] == nil {
		m.rates[key] = &byteRate{}
	}
	return m.rates[key]
}

func (m *Manager) explainPause(r *threads.Request, setting string, q quota, bytes int) {
	m.said.Log(setting+r.ClientID, events.Network.Info("client-throttled",
		"client {client} is over its {quota} of {limit}: {bytes} bytes in the latest windows earn it a pause of {pause}. "+
			"Its later pauses are not logged",
		"client", r.ClientID, "quota", setting, "limit", q.bytesPerSecond, "bytes", bytes, "pause", r.Throttle))
}
