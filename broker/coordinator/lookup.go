package coordinator

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// Image returns the latest image that the runtime was given.
func (r *Runtime[M]) Image() *metadata.Image {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return cmp.Or(r.image, &metadata.Image{})
}

// shardOf returns the shard that holds a key, or nil if this broker does not lead it.
func (r *Runtime[M]) shardOf(key string) *shard[M] {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if len(r.shards) == 0 {
		return nil
	}
	return r.shards[PartitionFor(key, len(r.image.Topics[r.Topic].Partitions))]
}

// RunOnAll runs a rule on every machine that is loaded, and returns an error if one
// is not yet. The rule must bring no deadline forward.
func (r *Runtime[M]) RunOnAll(rule func(machine M, now time.Time)) (err error) {
	r.mu.RLock()
	shards := slices.Collect(maps.Values(r.shards))
	r.mu.RUnlock()
	for _, s := range shards {
		s.step("", func(now time.Time) {
			if s.unavailable == nil {
				rule(s.machine, now)
			} else if !errors.Is(s.unavailable, kerr.NotCoordinator) {
				err = s.unavailable
			}
		})
	}
	return err
}

// RunOn runs a rule on the machine of one partition. The rule must bring no deadline forward.
func (r *Runtime[M]) RunOn(partition int32, rule func(machine M)) (err error) {
	r.mu.RLock()
	s := r.shards[partition]
	r.mu.RUnlock()
	if s == nil {
		return kerr.NotCoordinator
	}
	s.step("", func(time.Time) {
		err = s.unavailable
		if err == nil {
			rule(s.machine)
		}
	})
	return err
}
