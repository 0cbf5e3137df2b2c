package groups

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/threads"
)

// Coordinator serves the groups whose partition of __consumer_offsets this
// broker leads. It is safe for concurrent use.
type Coordinator struct {
	config    *config.Broker
	store     *offsets.Store
	scheduler *threads.Scheduler
	advice    events.Once

	groupCount atomic.Int64 // in all shards

	mu     sync.RWMutex // guards the rest; never held while taking a shard's
	image  *metadata.Image
	shards map[int32]*shard // nil once closed
}

// NewCoordinator returns a coordinator that has no groups until Apply gives it some.
func NewCoordinator(cfg *config.Broker, store *offsets.Store, scheduler *threads.Scheduler) *Coordinator {
	c := &Coordinator{config: cfg, store: store, scheduler: scheduler, image: &metadata.Image{}, shards: map[int32]*shard{}}
	scheduler.Every("expire-group-metadata", cfg.OffsetsRetentionCheckInterval, cfg.OffsetsRetentionCheckInterval, func() {
		for _, s := range c.allShards() {
			_ = s.each((*group).expire) // a shard that is not loaded has nothing to expire
		}
	})
	return c
}

// Apply follows the leadership of __consumer_offsets. This is all there is to a
// coordinator's failover: the partition's new leader reads it, and goes on.
//
// In Kafka: GroupCoordinatorService.onElection and onResignation.
func (c *Coordinator) Apply(image *metadata.Image) {
	c.mu.Lock()
	previous, old := c.image, c.shards
	if old == nil {
		c.mu.Unlock()
		return
	}
	c.image, c.shards = image, map[int32]*shard{}
	if topic := image.Topics[metadata.OffsetsTopic]; topic != nil {
		for i, partition := range topic.Partitions {
			if partition.Leader != c.config.NodeID {
				continue
			}
			// Under a new epoch another broker may have written in between.
			term := term{topic.ID, int32(i), partition.LeaderEpoch}
			if s := old[term.index]; s != nil && s.term == term {
				c.shards[term.index] = s
				delete(old, term.index)
			} else {
				s := &shard{coordinator: c, term: term, unavailable: kerr.CoordinatorLoadInProgress}
				c.shards[term.index] = s
				s.beginLoad()
			}
		}
	}
	c.mu.Unlock()

	for _, s := range old {
		s.unload()
	}
	if hasLostTopics(previous, image) {
		for _, s := range c.allShards() {
			// A shard that is still loading does this when it has finished.
			_ = s.each(func(g *group, _ time.Time) { g.forgetDeletedTopics(image) })
		}
	}
}

func hasLostTopics(before, after *metadata.Image) bool {
	for _, topic := range before.Topics {
		if after.TopicByID(topic.ID) == nil {
			return true
		}
	}
	return false
}

// Close sends every waiting member off to find the next coordinator.
func (c *Coordinator) Close() {
	c.mu.Lock()
	shards := c.shards
	c.shards = nil
	c.mu.Unlock()
	for _, s := range shards {
		s.unload()
	}
}

// in runs a step on the shard that holds the group.
func (c *Coordinator) in(groupID string, step func(s *shard, now time.Time) error) error {
	var s *shard
	c.mu.RLock()
	if topic := c.image.Topics[metadata.OffsetsTopic]; topic != nil {
		s = c.shards[offsets.PartitionFor(groupID, len(topic.Partitions))]
	}
	c.mu.RUnlock()
	if s == nil {
		return kerr.NotCoordinator
	}
	return s.run(func(now time.Time) error { return step(s, now) })
}

// with runs a step on a group that should exist already.
func (c *Coordinator) with(groupID string, ifUnknown error, step func(g *group, now time.Time) error) error {
	return c.in(groupID, func(s *shard, now time.Time) error {
		g := s.group(groupID)
		if g == nil {
			return ifUnknown
		}
		return step(g, now)
	})
}

func (c *Coordinator) allShards() []*shard {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Collect(maps.Values(c.shards))
}

func (c *Coordinator) latestImage() *metadata.Image {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.image
}
