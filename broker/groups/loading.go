package groups

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

const reloadAfter = 5 * time.Second

// beginLoad uses a background thread, since the partition may be long. Meanwhile
// clients are told COORDINATOR_LOAD_IN_PROGRESS, and try again.
func (s *shard) beginLoad() { s.coordinator.scheduler.Run("load-groups", s.load) }

func (s *shard) load() {
	started := time.Now()
	ledger, memberships, err := s.coordinator.store.Load(s.index, s.epoch)
	s.step(func(now time.Time) {
		if errors.Is(s.unavailable, kerr.NotCoordinator) || errors.Is(err, kerr.NotLeaderForPartition) {
			return // the partition has moved on already
		}
		if err != nil {
			// Serving part of the log would send consumers back to old commits.
			// The cause may pass, as a lack of file descriptors does.
			s.unavailable = kerr.CoordinatorNotAvailable
			s.coordinator.advice.Log(fmt.Sprint(s.term), events.Groups.Error("groups-not-loaded",
				"the groups in __consumer_offsets-{partition} have no coordinator until it can be read: {error}", "partition", s.index, "error", err))
			time.AfterFunc(reloadAfter, s.beginLoad)
			return
		}
		s.unavailable, s.ledger, s.groups = nil, ledger, map[string]*timed{}
		for id, membership := range memberships {
			g := s.create(now, id)
			if membership != nil {
				g.restore(now, membership)
			}
			g.forgetDeletedTopics(s.coordinator.latestImage())
		}
		if len(memberships) > 0 {
			events.Groups.Info("groups-loaded",
				"this broker leads __consumer_offsets-{partition} in epoch {epoch}, so it coordinates the {groups} group(s) found there in {took}",
				"partition", s.index, "epoch", s.epoch, "groups", len(memberships), "took", now.Sub(started)).Log()
		}
	})
}

// unload keeps nothing. All that the next coordinator needs is in the log.
func (s *shard) unload() {
	s.step(func(now time.Time) {
		s.unavailable = kerr.NotCoordinator
		for id := range s.groups {
			s.group(id).die(now)
		}
		if len(s.groups) > 0 {
			events.Groups.Info("groups-unloaded", "this broker lets go of {groups} group(s): its epoch {epoch} as leader of __consumer_offsets-{partition} is over",
				"groups", len(s.groups), "epoch", s.epoch, "partition", s.index).Log()
		}
	})
}
