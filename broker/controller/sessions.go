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
	last, heard := s.lastHeard[id]
	if heard {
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
