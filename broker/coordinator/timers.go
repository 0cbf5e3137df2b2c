package coordinator

import "time"

// timer is a key's one timer, which is set for its nearest deadline.
type timer struct {
	*time.Timer
	at time.Time
}

// setTimer makes sure that a key gets its Tick in time. A heartbeat only moves a
// deadline further off, so it leaves the timer alone: the timer rings early, finds
// nothing due, and is set again. A key with no deadline has no timer.
func (s *shard[M]) setTimer(now time.Time, key string) {
	if s.unavailable != nil {
		return
	}
	next, running := s.machine.NextTick(key), s.timers[key]
	if next.IsZero() || running != nil && !next.Before(running.at) {
		return
	}
	if running != nil {
		running.Stop()
	}
	t := &timer{at: next}
	t.Timer = time.AfterFunc(next.Sub(now), func() { s.ring(key, t) })
	s.timers[key] = t
}

func (s *shard[M]) ring(key string, t *timer) {
	s.step(key, func(now time.Time) {
		if s.timers[key] == t {
			delete(s.timers, key)
		}
		if s.unavailable == nil {
			s.machine.Tick(now, key)
		}
	})
}
