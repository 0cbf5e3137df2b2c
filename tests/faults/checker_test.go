package main

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var orders = partition{"orders", 0}

// story is a small history in which nothing is wrong, for a test to spoil.
type story struct {
	history
	log      []record
	follower []record // the same as log if nil
}

func soundStory() story {
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	sent := func(value string, o outcome, offset int64) send {
		return send{Producer: "p", Partition: orders, Value: value, Outcome: o, Offset: offset}
	}
	return story{
		log: []record{{0, "a"}, {1, "b"}, {2, "c"}, {3, "d"}},
		history: history{
			Sends: []send{
				sent("a", acknowledged, 0), sent("d", unknown, -1), sent("b", acknowledged, 1),
				sent("x", refused, -1), sent("y", unknown, -1), sent("c", acknowledged, 2),
			},
			Polls: []poll{
				{Group: "g", Partition: orders, Records: []record{{0, "a"}, {1, "b"}}},
				{Group: "g", Partition: orders, Records: []record{{1, "b"}}}, // again, after a rebalance
			},
			Commits: []commit{
				{"g", orders, 2, second(2), second(3)},
				{"g", orders, 1, second(1), second(4)}, // its answer was held up
				{"other", orders, 0, second(5), second(6)},
			},
			Holdings: []holding{
				{"A", orders, second(1), second(4)},
				{"B", orders, second(2), time.Time{}}, // it had been removed by the time that it heard
				{"C", partition{"orders", 1}, second(3), second(6)},
				{"D", orders, second(5), second(6)},
			},
		},
	}
}

func TestTheCheckerFindsEachAnomalyAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*story)
		want  []anomaly
	}{
		"nothing wrong":          {func(*story) {}, nil},
		"the tail is gone":       {func(s *story) { s.log = s.log[:2] }, []anomaly{lost}},
		"an offset is reused":    {func(s *story) { s.log[2].Value = "y" }, []anomaly{lost, twoValues}},
		"a retry is appended":    {func(s *story) { s.log[3].Value = "c" }, []anomaly{repeated}},
		"a refusal is written":   {func(s *story) { s.log[3].Value = "x" }, []anomaly{neverWritten}},
		"nobody sent it":         {func(s *story) { s.log[3].Value = "?" }, []anomaly{neverWritten}},
		"another partition's":    {func(s *story) { s.Sends[1].Partition.Index = 1 }, []anomaly{neverWritten}},
		"a gap in the log":       {func(s *story) { s.log[3].Offset = 4 }, []anomaly{reordered}},
		"a send overtakes":       {func(s *story) { s.Sends[0], s.Sends[2] = s.Sends[2], s.Sends[0] }, []anomaly{reordered}},
		"a poll goes back":       {func(s *story) { s.Polls[1].Records = []record{{1, "b"}, {0, "a"}} }, []anomaly{reordered}},
		"a poll jumps":           {func(s *story) { s.Polls[1].Records = []record{{3, "d"}} }, []anomaly{skipped}},
		"read, and taken back":   {func(s *story) { s.Polls[1].Records = []record{{2, "y"}} }, []anomaly{lost, twoValues}},
		"a commit goes back":     {func(s *story) { s.Commits[2].Group = "g" }, []anomaly{commitWentBack}},
		"an owner stays on":      {func(s *story) { s.Holdings[0].Until = s.Holdings[3].Until }, []anomaly{twoOwners}},
		"a second owner commits": {func(s *story) { s.Holdings[1].Until = s.Holdings[2].From }, []anomaly{twoOwners}},
		"a follower differs":     {func(s *story) { s.follower = []record{{0, "a"}, {1, "b"}, {2, "c"}, {3, "y"}} }, []anomaly{replicasDiffer}},
		"a follower is short":    {func(s *story) { s.follower = s.log[:3] }, []anomaly{replicasDiffer}},
	} {
		s := soundStory()
		c.spoil(&s)
		if s.follower == nil {
			s.follower = s.log
		}
		found := check(s.history, map[partition]stored{orders: {1, map[int32][]record{1: s.log, 2: s.follower}}}, s.Sends)
		assert.ElementsMatch(t, c.want, slices.Collect(maps.Keys(found)), name)
	}
}
