package main

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// copying is a small history of a copier in which nothing is wrong, for a test to spoil.
// Input record 0 goes to partitions 0 and 1 of the output, and record 1 to 1 and 2.
type copying struct {
	history
	logs [3][]string
}

var commitMarker, abortMarker = marker(committed, 7), marker(aborted, 7)

func soundCopying() copying {
	copyOf := func(offset int64, name string, o outcome, commitAsked time.Time) transaction {
		t := transaction{Copier: "c", Producer: 7, Outcome: o, CommitAsked: commitAsked}
		for _, target := range targets(offset) {
			t.Copies = append(t.Copies, copied{source{orders, offset}, target, name + target.String()[len(outputTopic):]})
		}
		return t
	}
	asked := time.Unix(10, 0)
	c := copying{logs: [3][]string{
		{"a-0", abortMarker, "b-0", marker(aborted, 8), commitMarker, "e-0"},
		{"a-1", abortMarker, "b-1", commitMarker, "c-1", commitMarker, commitMarker},
		{"c-2", commitMarker},
	}}
	c.Transactions = []transaction{
		copyOf(0, "a", aborted, time.Time{}),
		copyOf(0, "b", unknown, asked),
		copyOf(1, "c", committed, asked),
		copyOf(1, "d", aborted, time.Time{}),
		copyOf(2, "e", open, time.Time{}),
	}
	c.Transactions[3].Zombie = true
	c.Reads = []poll{
		{"r", outputs[1], []record{{2, "b-1"}, {4, "c-1"}}, asked.Add(time.Second)},
		{"r", outputs[0], []record{{2, "b-0"}}, asked.Add(time.Second)},
	}
	return c
}

func TestTheCheckerFindsEachAnomalyOfTransactionsAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*copying)
		want  []anomaly
	}{
		"nothing wrong":            {func(*copying) {}, nil},
		"a marker is on its way":   {func(c *copying) { c.logs[2] = c.logs[2][:1] }, nil},
		"an aborted one is read":   {func(c *copying) { c.Reads[1].Records = []record{{0, "a-0"}, {2, "b-0"}} }, []anomaly{abortedRead}},
		"an open one is read":      {func(c *copying) { c.Reads[1].Records = []record{{2, "b-0"}, {5, "e-0"}} }, []anomaly{openRead}},
		"read before its commit":   {func(c *copying) { c.Reads[1].Ended = time.Unix(9, 0) }, []anomaly{openRead}},
		"a reader misses one":      {func(c *copying) { c.Reads[0].Records = []record{{4, "c-1"}} }, []anomaly{skipped}},
		"a reader goes back":       {func(c *copying) { c.Reads = append(c.Reads, c.Reads[1]) }, []anomaly{reordered}},
		"read, and taken back":     {func(c *copying) { c.logs[0] = c.logs[0][:2] }, []anomaly{lost, appliedInPart, outputLost}},
		"one marker is the other":  {func(c *copying) { c.logs[2][1] = abortMarker }, []anomaly{appliedInPart, outputLost}},
		"one record is missing":    {func(c *copying) { c.logs[2] = nil }, []anomaly{appliedInPart, outputLost}},
		"an abort marker is gone":  {func(c *copying) { c.logs[0][1], c.Reads = marker(aborted, 8), nil }, []anomaly{appliedInPart, outputDoubled}},
		"an abort commits":         {func(c *copying) { c.Transactions[1].Outcome, c.Reads = aborted, nil }, []anomaly{wrongOutcome}},
		"a commit aborts":          {func(c *copying) { c.Transactions[0].Outcome = committed }, []anomaly{wrongOutcome}},
		"offsets commit alone":     {func(c *copying) { c.logs[0][4], c.logs[1][3], c.Reads = abortMarker, abortMarker, nil }, []anomaly{outputLost}},
		"output commits alone":     {commitTheFirstToo, []anomaly{outputDoubled}},
		"a zombie is acknowledged": {func(c *copying) { c.Transactions[3].Outcome = acknowledged }, []anomaly{zombieLetIn}},
		"a zombie's is committed":  {func(c *copying) { c.logs[1][5] = "d-1" }, []anomaly{zombieLetIn, outputDoubled}},
		"a retry is appended":      {func(c *copying) { c.logs[0] = append(c.logs[0], "e-0") }, []anomaly{repeated}},
		"nobody sent it":           {func(c *copying) { c.logs[0][5] = "?" }, []anomaly{neverWritten}},
	} {
		s := soundCopying()
		c.spoil(&s)
		logs := map[partition]stored{}
		for i, values := range s.logs {
			var records []record
			for offset, value := range values {
				records = append(records, record{int64(offset), value})
			}
			logs[outputs[i]] = stored{1, map[int32][]record{1: records}}
		}
		found := findings{}
		found.checkTransactions(s.history, logs, s.Transactions)
		assert.ElementsMatch(t, c.want, slices.Collect(maps.Keys(found)), name)
	}
}

func commitTheFirstToo(c *copying) {
	c.Transactions[0].Outcome = unknown
	c.logs[0][1], c.logs[1][1], c.Reads = commitMarker, commitMarker, nil
}

func TestReplicasThatDisagreeOnAMarkerDiffer(t *testing.T) {
	found := findings{}
	log := stored{1, map[int32][]record{1: {{0, commitMarker}}, 2: {{0, abortMarker}}}}
	found.checkTransactions(history{}, map[partition]stored{outputs[0]: log}, nil)
	assert.Equal(t, []anomaly{replicasDiffer}, slices.Collect(maps.Keys(found)))
}
