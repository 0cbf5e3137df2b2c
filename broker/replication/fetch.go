package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// Fetch is a consumer's or a follower's request for records.
type Fetch struct {
	// Follower is the broker that asks, and is negative for a consumer.
	Follower    int32
	BrokerEpoch int64
	// AnyReplica lets a consumer read from a follower (KIP-392).
	AnyReplica         bool
	MaxWait            time.Duration
	MinBytes, MaxBytes int
	Reads              []Read
}

// Read is one partition of a fetch. Where Partition is nil, Err says why.
type Read struct {
	Partition *Partition
	Err       error
	Position
	MaxBytes int
}

// Fetched is the answer for one partition.
type Fetched struct {
	Err                        error
	Diverged                   *EpochEnd
	StartOffset, HighWatermark int64
	Records                    *wire.Region // nil if there are none
}

// Fetch calls done when there are MinBytes to give, or after MaxWait. This long
// poll is how consumers get records the moment they are committed, though a
// broker never sends anything that was not asked for.
//
// In Kafka: ReplicaManager.fetchMessages and DelayedFetch. Labs 1 and 4.
func (m *Manager) Fetch(fetch *Fetch, done func([]Fetched)) (stopWaiting func()) {
	var partitions []*Partition
	for _, read := range fetch.Reads {
		if p := read.Partition; p != nil {
			partitions = append(partitions, p)
			if fetch.Follower >= 0 {
				p.update(func(now time.Time) bool {
					return p.followerFetched(fetch.Follower, fetch.BrokerEpoch, read.Position, now)
				})
			}
		}
	}
	return m.fetches.Park(partitions, fetch.MaxWait, fetch.ready, func(bool) { done(fetch.read()) })
}

// ready is true when there is enough to send, or something that waiting cannot mend.
func (f *Fetch) ready() bool {
	available := 0
	for _, read := range f.Reads {
		p := read.Partition
		if p == nil {
			return true
		}
		var hopeless bool
		p.locked(func() {
			limit, diverged, err := f.check(p, read.Position)
			hopeless = err != nil || diverged != nil
			if err == nil && read.Offset < limit {
				available += min(read.MaxBytes, int(p.disk.BytesBetween(read.Offset, limit)))
			}
		})
		if hopeless || available >= f.MinBytes {
			return true
		}
	}
	return len(f.Reads) == 0
}

// read finds each partition's records. It copies none: they stay in their files.
func (f *Fetch) read() []Fetched {
	results := make([]Fetched, len(f.Reads))
	sent := 0
	for i, read := range f.Reads {
		p := read.Partition
		if p == nil {
			results[i] = Fetched{Err: read.Err, StartOffset: -1, HighWatermark: -1}
			continue
		}
		p.locked(func() {
			limit, diverged, err := f.check(p, read.Position)
			results[i] = Fetched{Err: err, Diverged: diverged, StartOffset: p.log.StartOffset(), HighWatermark: p.log.HighWatermark()}
			if err == nil && diverged == nil && read.Offset < limit {
				// The first batch goes out whatever its size, or a reader whose limit
				// is too low would be stuck on it for ever (KIP-74).
				results[i].Records, results[i].Err = p.disk.Read(read.Offset, limit, max(0, min(read.MaxBytes, f.MaxBytes-sent)), sent == 0)
			}
		})
		if records := results[i].Records; records != nil {
			sent += int(records.Length)
		}
	}
	return results
}

// check returns how far this reader may read, which is the one real difference
// between the two kinds: a follower gets everything, a consumer what is committed.
func (f *Fetch) check(p *Partition, at Position) (limit int64, diverged *EpochEnd, err error) {
	switch {
	case f.Follower >= 0:
		limit, err = p.log.EndOffset(), p.checkFollower(f.Follower, at.LeaderEpoch)
	case p.state.Leader < 0:
		err = kerr.NotLeaderForPartition
	case f.AnyReplica:
		limit, err = p.log.HighWatermark(), p.checkEpoch(at.LeaderEpoch)
	default:
		limit, err = p.log.HighWatermark(), p.checkLeader(at.LeaderEpoch)
	}
	if err == nil {
		diverged, err = p.checkPosition(at)
	}
	return limit, diverged, err
}
