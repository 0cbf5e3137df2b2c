package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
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

	// Of a transaction, which is unknown from when its commit is asked for until the answer:
	open      outcome = "open"
	committed outcome = "committed"
	aborted   outcome = "aborted" // or it will be, since its producer has given it up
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

// transaction is one of a copier's, or one try of a zombie's to write or to commit.
// Such a try is aborted, unless the broker has acknowledged it.
type transaction struct {
	Number      int
	Copier      string
	Producer    int64
	Zombie      bool
	Copies      []copied
	Outcome     outcome
	Began       time.Time
	CommitAsked time.Time
}

func (t transaction) String() string { return fmt.Sprintf("transaction %d of %s", t.Number, t.Copier) }

// copied is one record of a transaction. No two have the same value.
type copied struct {
	Source    source
	Partition partition
	Value     string
}

type source struct {
	Partition partition
	Offset    int64
}

// history is all that the clients did and saw. Sends, holdings and transactions are in the
// order in which they began, and the rest in the order in which they ended.
type history struct {
	Sends   []send
	Polls   []poll
	Commits []commit

	Holdings []holding // in serverSideGroup

	Transactions []transaction
	Reads        []poll // of the copiers' output, with read_committed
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

// begin notes a transaction, with the copies that it is about to write.
func (r *recorder) begin(t transaction, input []*kgo.Record) transaction {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.Number, t.Began = len(r.Transactions), time.Now()
	for _, in := range input {
		from := source{partition{in.Topic, in.Partition}, in.Offset}
		for _, target := range targets(in.Offset) {
			t.Copies = append(t.Copies, copied{from, target, fmt.Sprintf("%s#%d.%d", t.Copier, t.Number, len(t.Copies))})
		}
	}
	r.Transactions = append(r.Transactions, t)
	return t
}

func (r *recorder) update(t transaction) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Transactions[t.Number] = t
}

func (r *recorder) read(reader string, p partition, records []record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Reads = append(r.Reads, poll{reader, p, records, time.Now()})
}

// snapshot is the history so far. Only sends, holdings and transactions change once they are noted.
func (r *recorder) snapshot() history {
	r.mu.Lock()
	defer r.mu.Unlock()
	return history{slices.Clone(r.Sends), r.Polls, r.Commits, slices.Clone(r.Holdings), slices.Clone(r.Transactions), r.Reads}
}
