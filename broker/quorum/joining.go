package quorum

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"glassbroker/broker/events"
)

// join returns once this voter may run Raft. Until then it refuses Raft's
// connections, so it casts no vote and counts towards no majority.
func (s *Store) join() error {
	for began := time.Now(); ; {
		own, err := s.disk.standing()
		if err != nil || own == veteran {
			return err
		}
		others, handed := s.survey(own)
		if handed != nil {
			events.Controller.Info("voter-rejoined", "This voter was blank, and took the metadata up to offset {offset} from the leader of epoch {epoch}; it may vote now",
				"offset", handed.Index, "epoch", handed.Term).Log()
			return s.disk.install(handed)
		}
		switch nextAction(own, slices.Collect(maps.Values(others)), len(s.voters)) {
		case vote:
			return nil
		case becomeFounder:
			if err := s.found(others); err != nil {
				return err
			}
		case wait:
			if time.Since(began) > s.fetchTimeout() {
				s.explainWait(others)
			}
			if !s.pause() {
				return context.Cause(s.ctx)
			}
		}
	}
}

// survey asks the other voters for their standing. A leader answers a blank
// voter with a snapshot as well.
func (s *Store) survey(own standing) (others map[int32]standing, handed *snapshot) {
	others = map[int32]standing{}
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, id := range s.otherVoters() {
		asking.Go(func() {
			conn, answer, err := s.dial(id, own)
			if err != nil {
				return
			}
			defer conn.Close()
			mu.Lock()
			defer mu.Unlock()
			others[id] = answer.Standing
			if answer.Snapshot != nil {
				handed = answer.Snapshot
			}
		})
	}
	asking.Wait()
	return others, handed
}

func (s *Store) found(others map[int32]standing) error {
	if slices.Contains(slices.Collect(maps.Values(others)), veteran) {
		return s.disk.found()
	}
	// A new cluster would know none of the topics that these records belong to.
	partitions, err := partitionFolders(s.folder.Path)
	if err != nil {
		return err
	}
	if len(partitions) > 0 {
		return fmt.Errorf("%s holds partitions, such as %s, but no voter has the metadata that describes them: "+
			"put %s back, or move the whole data folder away to start an empty cluster",
			s.folder.Path, partitions[0], s.disk.path)
	}
	events.Controller.Info("quorum-founded", "None of the voters {voters} has any metadata, so they start a new cluster", "voters", s.voters).Log()
	return s.disk.found()
}

func (s *Store) explainWait(others map[int32]standing) {
	if slices.Contains(slices.Collect(maps.Values(others)), veteran) {
		s.advice.Log("", events.Controller.Warn("voter-awaits-leader",
			"This voter is blank and the cluster is not, so it will not vote until the others have a leader without it; that takes {majority} of the voters {voters}",
			"majority", len(s.voters)/2+1, "voters", s.otherVoters()))
		return
	}
	silent := slices.DeleteFunc(s.otherVoters(), func(id int32) bool { return others[id] != "" })
	if len(silent) > 0 {
		s.advice.Log(fmt.Sprint(silent), events.Controller.Warn("quorum-awaits-voters",
			"A new cluster starts only when every voter in controller.quorum.voters has said that it is blank; waiting for {silent}", "silent", silent))
	}
}

func (s *Store) otherVoters() []int32 {
	return slices.DeleteFunc(slices.Clone(s.voters), func(id int32) bool { return id == s.cfg.NodeID })
}
