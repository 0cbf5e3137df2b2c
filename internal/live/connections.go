package live

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const (
	mostConnections = 600
	// followedFor keeps a client in memory for so long after a page last showed its story.
	followedFor = 10 * time.Minute
)

// A connection keeps so many of its first and of its latest lines.
var (
	keptNotable = kept{first: 60, latest: 60}
	keptRoutine = kept{first: 10, latest: 40}
)

type kept struct{ first, latest int }

// connection is one socket between a client and a node, and what was said on it.
type connection struct {
	id       int64
	node     int32
	process  inspect.Process
	address  netip.AddrPort // the client's end
	clientID string
	software string

	alive    span // as far as is known
	open     bool
	followed time.Time
	claims

	lines   []*line
	waiting []inspect.Exchange
	dropped int
	// gaps is set if a line that could explain a later one is missing.
	gaps bool
	// turn is when a client of this name last got partitions or commits. What comes
	// after it is news, even if it is the same as before.
	turn      time.Time
	fetched   map[metadata.TopicPartition]bool // since the turn
	positions map[metadata.TopicPartition]inspect.Part
}

// line is an exchange, and the later ones that were just the same.
type line struct {
	inspect.Exchange
	connection *connection
	repeats    int
	last       time.Time
	notable    bool
	told       bool // the timeline has what began with it
}

type span struct{ from, to time.Time }

func (s *span) cover(moment time.Time) {
	if s.from.IsZero() || moment.Before(s.from) {
		s.from = moment
	}
	if moment.After(s.to) {
		s.to = moment
	}
}

func (s span) overlaps(other span) bool {
	return !s.from.IsZero() && !other.from.IsZero() && s.from.Before(other.to) && other.from.Before(s.to)
}

// connections is every client's connection that is remembered, in order of id.
type connections struct {
	count int64
	all   []*connection
}

// take files a node's answer to a question that was put at that time.
func (cs *connections) take(n *watched, asked time.Time, traffic inspect.Traffic) {
	byAddress := map[netip.AddrPort]*connection{}
	for _, c := range cs.all {
		if c.process == n.process {
			byAddress[c.address], c.waiting = c, nil
			c.gaps = c.gaps || traffic.Missed > 0 && c.open
		}
	}
	for _, e := range slices.Concat(traffic.Done, traffic.Waiting) {
		c := byAddress[e.Client]
		if c == nil || !c.open && e.API == "ApiVersions" { // a port may be used again
			c = cs.add(n, e)
			byAddress[e.Client] = c
		}
		c.alive.cover(e.Began)
		if e.Ended.IsZero() {
			c.waiting = append(c.waiting, e)
			c.claim(e)
			continue
		}
		if e.Assigned || e.API == "OffsetFetch" && !e.Failed() {
			cs.turn(c, e.Ended)
		}
		c.record(e)
	}
	for _, address := range traffic.Connected {
		if c := byAddress[address]; c != nil && c.open {
			c.alive.cover(asked)
			delete(byAddress, address)
		}
	}
	for _, c := range byAddress {
		c.open = c.open && c.alive.from.After(asked) // it may be newer than the list
	}
	cs.forgetOldest(asked)
}

func (cs *connections) add(n *watched, first inspect.Exchange) *connection {
	cs.count++
	c := &connection{
		id: cs.count, node: n.id, process: n.process, address: first.Client, clientID: first.ClientID, open: true,
		gaps: first.API != "ApiVersions", fetched: map[metadata.TopicPartition]bool{}, positions: map[metadata.TopicPartition]inspect.Part{},
	}
	cs.all = append(cs.all, c)
	return c
}

func (cs *connections) turn(on *connection, now time.Time) {
	for _, c := range cs.all {
		if c.kin() == on.kin() {
			c.turn = now
			clear(c.fetched)
		}
	}
}

// lose closes the connections of a process that has ended.
func (cs *connections) lose(process inspect.Process) {
	for _, c := range cs.all {
		if c.process == process {
			c.open, c.waiting = false, nil
		}
	}
}

// forgetOldest spares the open connections for as long as there are closed ones.
func (cs *connections) forgetOldest(now time.Time) {
	for _, evenOpen := range []bool{false, true} {
		surplus := len(cs.all) - mostConnections
		cs.all = slices.DeleteFunc(cs.all, func(c *connection) bool {
			if c.open && !evenOpen || now.Sub(c.followed) < followedFor {
				return false
			}
			surplus--
			return surplus >= 0
		})
	}
}

func (c *connection) record(e inspect.Exchange) {
	slices.SortFunc(e.Parts, func(a, b inspect.Part) int { return a.Compare(b.TopicPartition) })
	// Our own tools try a broker under this name, before their library connects under its own.
	if e.Software != "" && !strings.HasPrefix(e.Software, "glass ") {
		c.software = e.Software
	}
	c.claim(e)
	notable := !e.Routine()
	if e.API == "Fetch" && c.notePositions(e) {
		notable = true
	}
	for _, earlier := range slices.Backward(c.lines) {
		if earlier.API != e.API {
			continue
		}
		if earlier.Began.After(c.turn) && same(earlier.Exchange, e) {
			earlier.repeats++
			earlier.last = e.Began
			return
		}
		break
	}
	c.lines = append(c.lines, &line{Exchange: e, connection: c, last: e.Began, notable: notable})
	c.trim(notable)
}

// notePositions reports whether the fetch is the first of some partition.
func (c *connection) notePositions(e inspect.Exchange) (first bool) {
	for i, part := range e.Parts {
		earlier, known := c.positions[part.TopicPartition]
		if part.Offset < 0 && known {
			e.Parts[i].Offset = earlier.Offset // a fetch session leaves out what has not changed
		}
		first = first || !c.fetched[part.TopicPartition] || earlier.Error != ""
		if known || len(c.positions) < mostClaims {
			c.fetched[part.TopicPartition], c.positions[part.TopicPartition] = true, e.Parts[i]
		}
	}
	return first
}

func same(a, b inspect.Exchange) bool {
	return a.Error == b.Error && a.Group == b.Group && a.Member == b.Member && a.Generation == b.Generation &&
		a.Assigned == b.Assigned && a.Commit == b.Commit && a.Acks == b.Acks && slices.Equal(a.Producers, b.Producers) &&
		slices.Equal(a.Parts, b.Parts) && slices.Equal(a.Topics, b.Topics) && slices.Equal(a.Addresses, b.Addresses)
}

// trim drops from the middle, so that how a client began is never lost.
func (c *connection) trim(notable bool) {
	limit := keptRoutine
	if notable {
		limit = keptNotable
	}
	var indexes []int
	for i, l := range c.lines {
		if l.notable == notable {
			indexes = append(indexes, i)
		}
	}
	if len(indexes) > limit.first+limit.latest {
		i := indexes[limit.first]
		c.dropped += 1 + c.lines[i].repeats
		c.gaps = c.gaps || notable
		c.lines = slices.Delete(c.lines, i, i+1)
	}
}

func sortedPartitions[V any](byPartition map[metadata.TopicPartition]V) []metadata.TopicPartition {
	return slices.SortedFunc(maps.Keys(byPartition), metadata.TopicPartition.Compare)
}
