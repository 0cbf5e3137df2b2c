package live

import (
	"slices"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

// mostClaims bounds each of a connection's lists, which a client could make endless.
const mostClaims = 1024

// claims is what a connection's requests give away about whose it is.
type claims struct {
	since time.Time // of the first request that only a producer or a consumer sends

	members   []string
	producers []int64
	joined    []string // the groups that it was a member of
	seeks     []string // those, and the groups that it asked about
	// given has the partitions that it was assigned, or asked the commits of.
	given   map[metadata.TopicPartition]time.Time
	commits map[place]time.Time // when it was first told of each, with -1 for none
	listed  []place             // the answers to its ListOffsets
	resets  []int64             // what it asked there: earliest, latest, or a time

	firstRead     []place
	reads, writes span
}

type place struct {
	metadata.TopicPartition
	offset int64
}

func (c *claims) claim(e inspect.Exchange) {
	c.seeks = with(c.seeks, e.Group)
	if e.Member != "" {
		c.members, c.joined = with(c.members, e.Member), with(c.joined, e.Group)
	}
	for _, id := range e.Producers {
		c.producers = with(c.producers, id+1) // 0 is an id too
	}
	switch {
	case e.API == "Produce":
		c.writes.cover(e.Began)
	case e.API == "Fetch" && (len(e.Parts) > 0 || c.firstRead != nil): // one that names nothing may only end a fetch session
		c.noteRead(e)
	case e.Assigned || e.API == "OffsetFetch":
		c.noteGiven(e)
	case e.API == "ListOffsets":
		c.noteListed(e)
	}
	if c.since.IsZero() && (c.consumes() || c.produces()) {
		c.since = e.Began
	}
}

func (c *claims) noteRead(e inspect.Exchange) {
	c.reads.cover(e.Began)
	if c.firstRead == nil {
		for _, part := range e.Parts {
			c.firstRead = append(c.firstRead, place{part.TopicPartition, part.Offset})
		}
	}
}

func (c *claims) noteGiven(e inspect.Exchange) {
	if c.given == nil {
		c.given, c.commits = map[metadata.TopicPartition]time.Time{}, map[place]time.Time{}
	}
	for _, part := range e.Parts {
		if c.given[part.TopicPartition].IsZero() && len(c.given) < mostClaims {
			c.given[part.TopicPartition] = e.Began
		}
		commit := place{part.TopicPartition, part.Offset}
		if !e.Assigned && !e.Failed() && c.commits[commit].IsZero() && len(c.commits) < mostClaims {
			c.commits[commit] = e.Ended
		}
	}
}

func (c *claims) noteListed(e inspect.Exchange) {
	for _, part := range e.Parts {
		if len(c.listed) < mostClaims {
			c.listed, c.resets = with(c.listed, place{part.TopicPartition, part.Offset}), with(c.resets, part.Asked)
		}
	}
}

func (c *claims) consumes() bool { return len(c.members) > 0 || !c.reads.from.IsZero() }
func (c *claims) produces() bool { return len(c.producers) > 0 || !c.writes.from.IsZero() }

// with adds a value that is not zero, at the end.
func with[T comparable](values []T, value T) []T {
	var zero T
	if value == zero || slices.Contains(values, value) {
		return values
	}
	return append(values[max(0, len(values)-mostClaims+1):], value)
}

func share[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(value T) bool { return slices.Contains(b, value) })
}

func differ[T comparable](a, b []T) bool { return len(a) > 0 && len(b) > 0 && !share(a, b) }
