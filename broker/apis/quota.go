package apis

import (
	"hash/maphash"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/wire"
)

// quotas holds the rate of each client id that has a quota. All connections with
// one id share it, and each broker counts by itself. The zero value is ready.
type quotas struct {
	mu    sync.Mutex // guards rates and swept
	rates map[rateKey]*byteRate
	swept time.Time
	said  events.Once
}

// A client chooses its id, and may make it 32 KB long, so only a hash is kept.
type rateKey struct {
	setting string
	client  uint64
}

var clientSeed = maphash.MakeSeed()

// throttle counts a request's bytes against its client's quota. A client that is
// over it gets no error. It gets its answer at once, with the length of a pause,
// and its connection is not read for that long (KIP-219).
//
// A producer's records are in the log by now. A consumer's have not left yet, so
// they are withheld, and counted when it comes back for them.
//
// In Kafka: ClientQuotaManager. Lab 6.
func (s *Server) throttle(c *call, setting string, bytes int) (pause time.Duration, withhold bool) {
	q, limited := s.quotaOf(c.ClientID, setting)
	if !limited {
		return 0, false
	}
	s.quotas.mu.Lock()
	now := time.Now()
	rate := s.quotas.rateOf(rateKey{setting, maphash.String(clientSeed, c.ClientID)}, q, now)
	earlier := rate.forget(q, now)
	pause = rate.add(q, now, bytes).Truncate(time.Millisecond)
	// A batch that is over the quota all by itself would be withheld for ever.
	if withhold = pause > 0 && setting == config.ConsumerByteRate && earlier > 0; withhold {
		rate.takeBack(bytes)
	}
	s.quotas.mu.Unlock()

	if pause > 0 {
		c.Throttle(pause)
		s.quotas.said.Log(setting+c.ClientID, events.Network.Info("client-throttled",
			"client {client} is over its {quota} of {limit}: {bytes} bytes in the latest windows earn it a pause of {pause}. Its later pauses are not logged",
			"client", c.ClientID, "quota", setting, "limit", q.bytesPerSecond, "bytes", earlier+bytes, "pause", pause))
	}
	return pause, withhold
}

// fitToQuota cuts a consumer's fetch to what its quota could ever let through.
// Followers have no quota: a slow one would drop out of the ISR.
func (s *Server) fitToQuota(c *call, fetch *replication.Fetch) {
	if q, limited := s.quotaOf(c.ClientID, config.ConsumerByteRate); limited && fetch.Follower < 0 {
		fetch.MaxBytes = int(min(q.burst(), float64(fetch.MaxBytes)))
		fetch.MinBytes = min(fetch.MinBytes, fetch.MaxBytes)
	}
}

// throttleFetch returns the records that may be sent.
func (s *Server) throttleFetch(c *call, response *kmsg.FetchResponse, records []*wire.Region, bytes int) []*wire.Region {
	pause, withhold := s.throttle(c, config.ConsumerByteRate, bytes)
	response.ThrottleMillis = int32(pause.Milliseconds())
	if !withhold {
		return records
	}
	for _, region := range records {
		if region != nil {
			region.Release()
		}
	}
	return make([]*wire.Region, len(records))
}

// quotaOf prefers a client's own quota. The default is for each client id, not
// for all of them together.
func (s *Server) quotaOf(client, setting string) (quota, bool) {
	configs := s.Image().Configs
	written, limited := configs[metadata.Resource{Kind: metadata.ClientResource, Name: client}][setting]
	if !limited {
		written, limited = configs[metadata.Resource{Kind: metadata.ClientResource, Default: true}][setting]
	}
	if !limited {
		return quota{}, false
	}
	limit, _ := strconv.ParseInt(written, 10, 64) // checked before it was committed
	return quota{limit, s.Config.QuotaWindows, s.Config.QuotaWindow}, true
}

// rateOf also forgets, now and then, the clients that have gone quiet.
func (all *quotas) rateOf(key rateKey, q quota, now time.Time) *byteRate {
	if all.rates == nil {
		all.rates = map[rateKey]*byteRate{}
	}
	if now.Sub(all.swept) > time.Minute {
		maps.DeleteFunc(all.rates, func(_ rateKey, rate *byteRate) bool { return rate.forget(q, now) == 0 })
		all.swept = now
	}
	if all.rates[key] == nil {
		all.rates[key] = &byteRate{}
	}
	return all.rates[key]
}
