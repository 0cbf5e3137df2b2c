package coordinator

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// Runtime runs a machine of type M for each partition of one internal topic that
// this broker leads. It is safe for concurrent use.
//
// In Kafka: CoordinatorRuntime.
type Runtime[M Machine] struct {
	Topic      string
	NewMachine func(Leadership, *Outbox) M
	Options    // Config, Replicas, Scheduler and WriteTimeout

	mu     sync.RWMutex // guards the rest; never held while taking a shard's
	image  *metadata.Image
	shards map[int32]*shard[M] // by partition
	closed bool
}

// Leadership is one broker's turn as the leader of one partition.
type Leadership struct {
	TopicID     metadata.UUID
	Partition   int32
	LeaderEpoch int32
}

// Run runs a rule on the machine that holds a key. It returns the rule's error, or
// why there is no such machine here: NOT_COORDINATOR sends a client to look again.
//
// In Kafka: CoordinatorRuntime.scheduleWriteOperation.
func (r *Runtime[M]) Run(key string, rule func(machine M, now time.Time) error) (err error) {
	s := r.shardOf(key)
	if s == nil {
		return kerr.NotCoordinator
	}
	s.step(key, func(now time.Time) {
		err = s.unavailable
		if err == nil {
			err = rule(s.machine, now)
		}
	})
	return err
}

// Read is Run for a rule that shows what has been stored. The machine is first
// advanced to the high watermark, which must have passed all that it inherited.
//
// In Kafka: CoordinatorRuntime.scheduleReadOperation.
func (r *Runtime[M]) Read(key string, rule func(machine M)) (err error) {
	s := r.shardOf(key)
	if s == nil {
		return kerr.NotCoordinator
	}
	s.step(key, func(time.Time) {
		err = s.advance()
		if err == nil {
			rule(s.machine)
		}
	})
	return err
}

func (s *shard[M]) advance() error {
	if s.unavailable != nil {
		return s.unavailable
	}
	highWatermark := s.partition.HighWatermark()
	// Asked second: a follower's high watermark counts someone else's records.
	_, err := s.runtime.Replicas.Leader(s.name())
	if err != nil {
		return translate(err)
	}
	if highWatermark < s.inherited {
		return kerr.CoordinatorLoadInProgress
	}
	s.machine.Advance(highWatermark)
	return nil
}

// Apply follows the leadership of the topic: it loads the partitions that this
// broker has come to lead, and unloads those that it leads no longer.
//
// In Kafka: CoordinatorRuntime.scheduleLoadOperation and scheduleUnloadOperation.
func (r *Runtime[M]) Apply(image *metadata.Image) {
	for _, s := range r.replaceShards(image) {
		s.unload()
	}
}

func (r *Runtime[M]) replaceShards(image *metadata.Image) (lost map[int32]*shard[M]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	lost = r.shards
	r.image = image
	r.shards = map[int32]*shard[M]{}
	topic := image.Topics[r.Topic]
	if topic == nil {
		return lost
	}
	for i, state := range topic.Partitions {
		if state.Leader != r.Config.NodeID {
			continue
		}
		led := Leadership{TopicID: topic.ID, Partition: int32(i), LeaderEpoch: state.LeaderEpoch}
		s := lost[led.Partition]
		if s != nil && s.Leadership == led {
			delete(lost, led.Partition) // it is ours still
		} else { // under a new epoch, another broker may have written in between
			s = &shard[M]{runtime: r, Leadership: led, unavailable: kerr.CoordinatorLoadInProgress, timers: map[string]*timer{}}
			s.beginLoad() // calls replay, on a background thread
		}
		r.shards[led.Partition] = s
	}
	return lost
}
