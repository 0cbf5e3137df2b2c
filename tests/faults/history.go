package main

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

type partition struct {
	Topic string
	Index int32
}

func (p partition) String() string { return fmt.Sprintf("%s-%d", p.Topic, p.Index) }

type outcome string

const (
	unknown      outcome = "unknown" // it may be in the log, or get there later
	acknowledged outcome = "acknowledged"
	refused      outcome = "refused" // the broker said that it wrote nothing
)

// send is one record given to a producer. No two have the same value.
type send struct {
	Producer  string
	Partition partition
	Value     string
	Outcome   outcome
	Offset    int64
	Began     time.Time
}

type record struct {
	Offset int64
	Value  string
}

// poll is what one poll gave a member of a group from one partition.
type poll struct {
	Group     string
	Partition partition
	Records   []record
	Ended     time.Time
}

// commit is an offset that a coordinator accepted or gave back. The clients here
// never rewind, so a group's offsets only rise.
type commit struct {
	Group        string
	Partition    partition
	Offset       int64
	Began, Ended time.Time
}

// history is all that the clients did and saw. Sends are in the order in which
// they began, and polls and commits in the order in which they ended.
type history struct {
	Sends   []send
	Polls   []poll
	Commits []commit
}

// recorder keeps a history for many clients at once.
type recorder struct {
	mu sync.Mutex
	history
}

// send notes a record before it leaves. settle notes what became of it.
func (r *recorder) send(producer string, p partition) (value string, settle func(outcome, int64)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := len(r.Sends)
	value = fmt.Sprintf("%s#%d", producer, i)
	r.Sends = append(r.Sends, send{producer, p, value, unknown, -1, time.Now()})
	return value, func(o outcome, offset int64) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Sends[i].Outcome, r.Sends[i].Offset = o, offset
	}
}

func (r *recorder) poll(group string, p partition, records []record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Polls = append(r.Polls, poll{group, p, records, time.Now()})
}

func (r *recorder) commit(group string, p partition, offset int64, began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Commits = append(r.Commits, commit{group, p, offset, began, time.Now()})
}

// snapshot is the history so far. Only sends change once they are noted.
func (r *recorder) snapshot() history {
	r.mu.Lock()
	defer r.mu.Unlock()
	return history{slices.Clone(r.Sends), r.Polls, r.Commits}
}
