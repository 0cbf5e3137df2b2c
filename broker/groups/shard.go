package groups

import (
	"sync"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// term is one broker's turn as the leader of one partition of __consumer_offsets.
type term struct {
	topicID      metadata.UUID
	index, epoch int32
}

// shard gives the state machines of one partition what they lack: a clock, a
// log and a lock. Groups in different shards never wait for each other.
type shard struct {
	coordinator *Coordinator
	term

	mu          sync.Mutex // guards the rest, and makes the log's order that of the decisions
	unavailable error      // why requests are refused; nil while the shard serves
	ledger      *offsets.Ledger
	groups      map[string]*timed
	touched     []*timed // by the present step
	out         outbox
}

// timed is a group and its one timer, which is set for its nearest deadline.
type timed struct {
	*group
	timer  *time.Timer
	wakeAt time.Time
}

// run takes one step, if the shard is serving.
func (s *shard) run(step func(now time.Time) error) (err error) {
	s.step(func(now time.Time) {
		if err = s.unavailable; err == nil {
			err = step(now)
		}
	})
	return err
}

// step changes the state under the lock, and answers after letting go of it.
func (s *shard) step(change func(now time.Time)) {
	for _, followUp := range s.locked(change) {
		followUp()
	}
}

func (s *shard) locked(change func(now time.Time)) (followUps []func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	change(now)
	for _, w := range s.out.writes {
		followUps = append(followUps, s.append(now, w))
	}
	for _, g := range s.touched {
		s.arm(now, g)
	}
	events.LogAll(s.out.events)
	followUps = append(followUps, s.out.replies...)
	s.out, s.touched = outbox{}, nil
	return followUps
}

// append writes to the log now, and returns the wait for the followers.
func (s *shard) append(now time.Time, w write) (await func()) {
	done := func(err error) {
		s.step(func(now time.Time) {
			s.group(w.group.id)
			w.then(now, err)
		})
	}
	if len(w.records) == 0 {
		return func() { done(nil) }
	}
	written, err := s.ledger.Append(now, w.records)
	if err != nil {
		return func() { done(err) }
	}
	return func() { s.ledger.Await(written, done) }
}

// arm makes sure that the group is woken in time. A heartbeat only moves a
// deadline further off, so it leaves the timer alone: the timer rings early,
// finds nothing due, and is set again. An empty group has no timer running.
func (s *shard) arm(now time.Time, g *timed) {
	next := g.nextTick()
	if g.state == Dead {
		g.timer.Stop()
		if s.groups[g.id] == g {
			delete(s.groups, g.id)
			s.coordinator.groupCount.Add(-1)
		}
	} else if !earliest(next, g.wakeAt).Equal(g.wakeAt) {
		g.wakeAt = next
		g.timer.Reset(next.Sub(now))
	}
}

// group returns a group that the present step may change, or nil.
func (s *shard) group(id string) *group {
	g := s.groups[id]
	if g == nil {
		return nil
	}
	s.touched = append(s.touched, g)
	return g.group
}

func (s *shard) create(now time.Time, id string) *group {
	g := &timed{group: newGroup(now, id, s.coordinator.config, &s.ledger.Table, &s.out)}
	g.timer = time.AfterFunc(time.Hour, func() {
		s.step(func(now time.Time) {
			if g.wakeAt = never; g.state != Dead {
				s.group(id).tick(now)
			}
		})
	})
	g.timer.Stop()
	s.groups[id] = g
	s.coordinator.groupCount.Add(1)
	return s.group(id)
}

func (s *shard) each(step func(g *group, now time.Time)) error {
	return s.run(func(now time.Time) error {
		for id := range s.groups {
			step(s.group(id), now)
		}
		return nil
	})
}
