package controller

import (
	"time"

	"glassbroker/broker/metadata"
)

// Sessions is the active controller's opinion of who is alive.
//
// It is kept in memory only: a heartbeat is not worth a commit. A new
// controller has therefore heard from nobody, and gives every broker a whole
// session to find it.
type Sessions struct {
	timeout   time.Duration
	began     time.Time
	now       time.Time
	lastHeard map[int32]time.Time
	// held is nil on Raft. On ZooKeeper it has the incarnation behind each
	// ephemeral znode, and then silence decides nothing.
	held map[int32]metadata.UUID

	// What heartbeats have said about partitions that have no leader, and the
	// last reason given for each of those to wait.
	reports   map[int32]brokerReports
	explained map[metadata.TopicPartition]string
}

// NewSessions starts the record of a term that begins now.
func NewSessions(timeout time.Duration, now time.Time) *Sessions {
	return &Sessions{
		timeout: timeout, began: now, now: now, lastHeard: map[int32]time.Time{},
		reports: map[int32]brokerReports{}, explained: map[metadata.TopicPartition]string{},
	}
}

// Advance tells the sessions what time it is.
func (s *Sessions) Advance(now time.Time) { s.now = now }

func (s *Sessions) heardFrom(id int32) { s.lastHeard[id] = s.now }

func (s *Sessions) silence(id int32) time.Duration {
	if last, heard := s.lastHeard[id]; heard {
		return s.now.Sub(last)
	}
	return s.now.Sub(s.began)
}

func (s *Sessions) alive(broker metadata.Broker) bool {
	if s.held != nil {
		return s.held[broker.ID] == broker.Incarnation
	}
	return s.silence(broker.ID) <= s.timeout
}

// stillRunning reports whether the process behind a registration may be running,
// now that another claims its id. If this controller never heard from it and the
// newcomer has its data folder, the two are one node that was restarted.
func (s *Sessions) stillRunning(old, newcomer metadata.Broker) bool {
	if _, heard := s.lastHeard[old.ID]; s.held == nil && !heard && old.Directory == newcomer.Directory {
		return false
	}
	return !old.Fenced && s.alive(old)
}
