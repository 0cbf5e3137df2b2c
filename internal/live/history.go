package live

import (
	"maps"
	"slices"
	"time"

	"glassbroker/broker/metadata"
)

const (
	sampleInterval = 2 * time.Second
	charted        = 5 * time.Minute
	// recently is how long a write or a commit counts as activity.
	recently = time.Minute
)

// Sample is a point on each chart. A figure that no node could give is left out.
type Sample struct {
	Time            int64    `json:"time"`
	Throughput      *float64 `json:"throughput,omitempty"` // records a second, without the internal topics
	Lag             *int64   `json:"lag,omitempty"`
	UnderReplicated *int     `json:"underReplicated,omitempty"`
}

// history is what has changed from one look to the next. It is replaced, never changed.
type history struct {
	at      time.Time
	samples []Sample
	ends    map[metadata.TopicPartition]moving
	commits map[string]moving // the sum of each group's
}

// moving is a figure, and when it last changed.
type moving struct {
	value   int64
	changed time.Time
}

func (m moving) set(value int64, now time.Time) moving {
	if value == m.value {
		return m
	}
	return moving{value, now}
}

func (h history) next(s snapshot) history {
	next := history{at: s.now, ends: map[metadata.TopicPartition]moving{}, commits: maps.Clone(h.commits)}
	sample := Sample{Time: s.now.UnixMilli()}
	var written int64
	underReplicated := 0
	for tp, state := range s.image.Partitions() {
		if len(state.ISR) < len(state.Replicas) {
			underReplicated++
		}
		next.ends[tp] = h.ends[tp]
		if leader := s.replica(state.Leader, tp); leader.Log != nil && !leader.Stale {
			next.ends[tp] = h.ends[tp].set(leader.Log.End, s.now)
		}
		if !s.image.IsInternal(tp.Topic) {
			written += max(0, next.ends[tp].value-h.ends[tp].value)
		}
	}
	if s.current {
		sample.UnderReplicated = &underReplicated
		sample.Lag, next.commits = h.lag(s)
		if h.ends != nil { // the first look finds what was there before
			sample.Throughput = new(float64(written) / s.now.Sub(h.at).Seconds())
		}
	} else {
		next.ends = h.ends
	}
	old := func(earlier Sample) bool { return sample.Time-earlier.Time > charted.Milliseconds() }
	next.samples = append(slices.DeleteFunc(slices.Clone(h.samples), old), sample)
	return next
}

// lag has no total while a part of it is unknown, since a smaller one would look like progress.
func (h history) lag(s snapshot) (total *int64, commits map[string]moving) {
	commits = map[string]moving{}
	var lag int64
	known := true
	for _, g := range s.groups() {
		known = known && g.coordinator.status(s.now) == Up && !g.Unreadable
		var sum int64
		for _, commit := range g.Commits {
			sum += commit.Offset
			end := s.highWatermark(commit.TopicPartition)
			if end == nil {
				known = false
			} else {
				lag += max(0, *end-commit.Offset)
			}
		}
		commits[g.ID] = h.commits[g.ID].set(sum, s.now)
	}
	if !known {
		return nil, commits
	}
	return &lag, commits
}
