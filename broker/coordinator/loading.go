package coordinator

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

const reloadAfter = 5 * time.Second

// Options is what a runtime needs from the rest of the broker.
type Options struct {
	Config    *config.Broker
	Replicas  *replication.Manager
	Scheduler *threads.Scheduler
	// WriteTimeout is how long a write waits for the followers.
	WriteTimeout time.Duration
	// Unreadable is told, at each try, why a partition cannot be loaded.
	Unreadable func(Leadership, error)
}

// Close unloads every partition, for good.
func (r *Runtime[M]) Close() {
	r.mu.Lock()
	shards := r.shards
	r.shards, r.closed = nil, true
	r.mu.Unlock()
	for _, s := range shards {
		s.unload()
	}
}

// beginLoad uses a background thread, since the partition may be long. Meanwhile
// clients are told COORDINATOR_LOAD_IN_PROGRESS, and try again.
func (s *shard[M]) beginLoad() { s.runtime.Scheduler.Run("load-coordinator", s.load) }

func (s *shard[M]) load() {
	started := time.Now()
	var machine M
	var end int64
	partition, err := s.runtime.Replicas.Leader(s.name())
	if err == nil {
		machine, end, err = s.replay(partition)
	}
	s.step("", func(now time.Time) {
		if errors.Is(s.unavailable, kerr.NotCoordinator) || errors.Is(err, kerr.NotLeaderForPartition) {
			return // the partition has moved on already
		}
		if err != nil {
			// Serving part of the log would send consumers back to old commits.
			// The cause may pass, as a lack of file descriptors does.
			s.unavailable = kerr.CoordinatorNotAvailable
			s.runtime.Unreadable(s.Leadership, err)
			time.AfterFunc(reloadAfter, s.beginLoad)
			return
		}
		s.unavailable, s.partition, s.machine, s.inherited = nil, partition, machine, end
		machine.Loaded(now, now.Sub(started))
		for _, key := range machine.Keys() {
			s.setTimer(now, key)
		}
	})
}

// unload keeps nothing. All that the next coordinator needs is in the log.
func (s *shard[M]) unload() {
	s.step("", func(now time.Time) {
		if s.unavailable == nil {
			s.machine.Unload(now)
		}
		s.unavailable = kerr.NotCoordinator
		for _, t := range s.timers {
			t.Stop()
		}
	})
}

func (s *shard[M]) name() metadata.TopicPartition {
	return metadata.TopicPartition{Topic: s.runtime.Topic, Partition: s.Partition}
}
