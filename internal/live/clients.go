package live

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"glassbroker/broker/events"
)

// Kafka's protocol has no name for a running client. There is client.id, but every
// program on librdkafka is "rdkafka" until it is told otherwise, and a client has a
// connection to each broker that it needs. So the connections of one client.id from
// one host are sorted into clients by what they have said:
//
//   - A member id or a producer id belongs to one client.
//   - A member fetches only the partitions that it was given, and begins at its commit.
//     Where it has none, it resets in the same way for every partition.
//   - A client has one connection to a broker for its fetches, and one for its writes.
//   - A connection that only asked the way belongs to the client that set out next.

const (
	// linger is how long a client may have no connection, and not have ended.
	linger = 300 * time.Millisecond
	// wayIn is how long before a client's next connection its bootstrap may have closed.
	wayIn = 2 * time.Second
	// settingOut is how long a client may take from its bootstrap to its first real request.
	settingOut = 10 * time.Second
)

// client is the connections that seem to be of one producer, consumer or tool.
type client struct {
	connections []*connection // oldest first, once they are all there
	since       time.Time     // the earliest of their claims
	label       string
}

type kin struct {
	clientID string
	host     netip.Addr
}

func (c *connection) kin() kin { return kin{c.clientID, c.address.Addr()} }

// clients sorts the connections afresh, as nodes report in any order. The oldest comes first.
func (cs *connections) clients() (all []*client) {
	families := map[kin][]*connection{}
	for _, c := range cs.all {
		families[c.kin()] = append(families[c.kin()], c)
	}
	for _, family := range families {
		all = append(all, sortOut(family)...)
	}
	for _, k := range all {
		slices.SortStableFunc(k.connections, func(a, b *connection) int { return a.alive.from.Compare(b.alive.from) })
	}
	slices.SortFunc(all, func(a, b *client) int {
		return cmp.Or(a.first().alive.from.Compare(b.first().alive.from), cmp.Compare(a.first().id, b.first().id))
	})
	label(all)
	return all
}

// label numbers the clients that share a client.id.
func label(all []*client) {
	total, seen := map[string]int{}, map[string]int{}
	for _, k := range all {
		total[k.first().clientID]++
	}
	for _, k := range all {
		id := k.first().clientID
		seen[id]++
		k.label = cmp.Or(events.Text(id), "–")
		if total[id] > 1 {
			k.label += fmt.Sprint(" #", seen[id])
		}
	}
}

func sortOut(family []*connection) (clients []*client) {
	settle := func(c *connection, owner *client) {
		if owner == nil {
			owner = &client{since: cmp.Or(c.since, c.alive.from)}
			clients = append(clients, owner)
		}
		owner.connections = append(owner.connections, c)
	}
	slices.SortStableFunc(family, func(a, b *connection) int {
		return cmp.Or(a.since, a.alive.from).Compare(cmp.Or(b.since, b.alive.from))
	})
	// The surest come first, as each one that is settled rules out others.
	var readers []*connection
	for _, c := range family {
		switch {
		case c.since.IsZero():
		case len(c.members) > 0 || c.produces():
			owner, _ := ownerOfWork(clients, c)
			settle(c, owner)
		default:
			readers = append(readers, c)
		}
	}
	for wanted := beginsAtCommit; wanted >= possible; wanted-- {
		readers = slices.DeleteFunc(readers, func(c *connection) bool {
			owner, found := ownerOfWork(clients, c)
			if found >= wanted {
				settle(c, owner)
			}
			return found >= wanted
		})
	}
	slices.SortStableFunc(clients, func(a, b *client) int { return a.since.Compare(b.since) })
	var rest []*connection
	for _, c := range slices.Backward(family) { // from each client's first work, back to its bootstrap
		if !c.since.IsZero() {
			continue
		}
		if owner := cmp.Or(nextToRead(clients, c), nextToSetOut(clients, c, settingOut)); owner != nil {
			settle(c, owner)
		} else {
			rest = append(rest, c)
		}
	}
	for _, c := range slices.Backward(rest) {
		settle(c, cmp.Or(newestRunning(clients, c), nextToSetOut(clients, c, math.MaxInt64)))
	}
	return clients
}

// fit is how well a connection's first fetch agrees with what a client was told.
type fit int

const (
	possible fit = iota
	hasNoCommit
	resetsAlike
	beginsAtCommit
)

// ownerOfWork finds the client of a connection that produces or consumes, or nil for a new one.
func ownerOfWork(clients []*client, c *connection) (owner *client, best fit) {
	for _, k := range clients {
		if k.has(func(own *connection) bool { return share(own.members, c.members) || share(own.producers, c.producers) }) {
			return k, beginsAtCommit
		}
	}
	var given time.Time
	for _, k := range clients {
		if k.since.After(c.since) || !k.aliveAt(c.since) || k.has(c.rivals) || k.has(c.contradicts) {
			continue
		}
		at := k.wasGiven(c)
		if at.IsZero() && len(c.firstRead) > 0 && k.member() != "" {
			continue
		}
		if found := k.fit(c); found > best || found == best && !at.Before(given) { // of equals, the newest
			owner, best, given = k, found, at
		}
	}
	return owner, best
}

func (k *client) fit(c *connection) (found fit) {
	wasTold := func(commit place) bool {
		return k.has(func(own *connection) bool {
			return !own.commits[commit].IsZero() && own.commits[commit].Before(c.reads.from)
		})
	}
	for _, read := range c.firstRead {
		switch {
		case wasTold(read):
			return beginsAtCommit
		case !wasTold(place{read.TopicPartition, -1}):
		case k.has(func(own *connection) bool { return share(own.resets, c.resets) }):
			found = resetsAlike
		case !k.has(func(own *connection) bool { return differ(own.resets, c.resets) }):
			found = max(found, hasNoCommit)
		}
	}
	return found
}

// nextToRead finds the client that began where a connection with only questions was told to.
func nextToRead(clients []*client, c *connection) (owner *client) {
	var soonest time.Time
	for _, k := range clients {
		for _, own := range k.connections {
			follows := own.since.After(c.alive.from) && own.since.Before(c.alive.to.Add(wayIn)) && (owner == nil || own.since.Before(soonest))
			if follows && share(own.firstRead, c.listed) && !share(own.firstRead, own.listed) && !k.has(c.contradicts) {
				owner, soonest = k, own.since
			}
		}
	}
	return owner
}

// nextToSetOut finds the client that a connection with only questions led to.
func nextToSetOut(clients []*client, c *connection, within time.Duration) *client {
	for _, k := range clients {
		wait := k.since.Sub(c.alive.from)
		follows := c.open || k.has(func(own *connection) bool { return own.alive.from.Before(c.alive.to.Add(wayIn)) })
		if wait > 0 && wait < within && follows && !k.has(c.contradicts) {
			return k
		}
	}
	return nil
}

func newestRunning(clients []*client, c *connection) (newest *client) {
	for _, k := range clients {
		running := !k.since.After(c.alive.from) && k.aliveAt(c.alive.from) && !k.has(c.contradicts)
		if running && (newest == nil || k.since.After(newest.since)) {
			newest = k
		}
	}
	return newest
}

// rivals reports whether two connections do work that one client would not.
func (c *connection) rivals(other *connection) bool {
	return differ(c.members, other.members) || differ(c.producers, other.producers) ||
		c.consumes() && other.produces() && !other.consumes() || c.produces() && other.consumes() && !other.produces() ||
		c.process == other.process && (c.reads.overlaps(other.reads) || c.writing().overlaps(other.writing()))
}

// writing lasts as long as the connection, since a producer may be idle. A consumer never is.
func (c *connection) writing() span { return span{c.writes.from, c.alive.to.Add(time.Nanosecond)} }

func (c *connection) contradicts(other *connection) bool {
	return c.software != other.software && c.software != "" && other.software != "" ||
		differ(c.seeks, other.joined) || differ(c.joined, other.seeks)
}

func (k *client) first() *connection { return k.connections[0] }

func (k *client) has(wanted func(*connection) bool) bool {
	return slices.ContainsFunc(k.connections, wanted)
}

func (k *client) connected() bool { return k.has(func(c *connection) bool { return c.open }) }

func (k *client) aliveAt(moment time.Time) bool {
	return k.has(func(c *connection) bool { return c.open || moment.Before(c.alive.to.Add(linger)) })
}

// wasGiven returns when the client last came by a partition that the connection then began to read.
func (k *client) wasGiven(reader *connection) (latest time.Time) {
	for _, c := range k.connections {
		for _, read := range reader.firstRead {
			if at := c.given[read.TopicPartition]; at.After(latest) && at.Before(reader.reads.from) {
				latest = at
			}
		}
	}
	return latest
}

// member is the client's latest member id, or "".
func (k *client) member() (id string) {
	for _, c := range k.connections {
		if len(c.members) > 0 {
			id = c.members[len(c.members)-1]
		}
	}
	return id
}

// lines returns all that the client said, in order.
func (k *client) lines() (all []*line) {
	for _, c := range k.connections {
		all = append(all, c.lines...)
	}
	slices.SortStableFunc(all, func(a, b *line) int { return a.Began.Compare(b.Began) })
	return all
}
