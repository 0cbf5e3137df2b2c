package live

import (
	"cmp"
	"slices"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const mostClients = 40

// Client is a producer, a consumer or a tool that has connected.
type Client struct {
	ID        int64  `json:"id"` // of its first connection
	Name      string `json:"name"`
	Software  string `json:"software"`
	Address   string `json:"address"`
	Began     int64  `json:"began"`
	Connected bool   `json:"connected"`
	Produces  bool   `json:"produces"`
	Consumes  bool   `json:"consumes"`
	Group     string `json:"group"` // that it joined
	// Positions is for a consumer that has joined no group, which no coordinator lists.
	Positions []Position `json:"positions,omitempty"`
}

// Position is what a consumer last asked of a partition.
type Position struct {
	Partition string `json:"partition"`
	Offset    int64  `json:"offset"`
}

// Story is what one client has done, in order.
type Story struct {
	Client     Client      `json:"client"`
	Beginnings []Beginning `json:"beginnings,omitempty"`
	Requests   []Request   `json:"requests,omitempty"`
	Dropped    int         `json:"dropped"` // requests from the middle
	Gaps       bool        `json:"gaps"`
}

// Request is a line of a story.
type Request struct {
	Time    int64  `json:"time"`
	Node    int32  `json:"node"`
	Port    uint16 `json:"port"` // the client's, which tells its connections apart
	API     string `json:"api"`
	Repeats int    `json:"repeats"`
	Last    int64  `json:"last"`
	Waiting bool   `json:"waiting"`
	// Routine is set for one that tells nothing new.
	Routine bool `json:"routine"`
	Account
}

func (k *client) describe() Client {
	first := k.first()
	described := Client{ID: first.id, Name: k.label, Address: first.address.String(), Began: first.alive.from.UnixMilli(), Connected: k.connected()}
	positions := map[metadata.TopicPartition]int64{}
	for _, c := range k.connections {
		described.Software = cmp.Or(described.Software, events.Text(c.software))
		described.Produces = described.Produces || c.produces()
		described.Consumes = described.Consumes || c.consumes()
		if len(c.joined) > 0 {
			described.Group = events.Text(c.joined[len(c.joined)-1])
		}
		for tp, part := range c.positions {
			if c.open && part.Error == "" && k.member() == "" {
				positions[tp] = part.Offset
			}
		}
	}
	for _, tp := range sortedPartitions(positions)[:min(len(positions), mostPartitions)] {
		described.Positions = append(described.Positions, Position{events.Text(tp), positions[tp]})
	}
	return described
}

// story follows the client that has the connection with that id.
func (w *Watcher) story(id int64) (Story, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	clients := w.connections.clients()
	i := slices.IndexFunc(clients, func(k *client) bool { return k.has(func(c *connection) bool { return c.id == id }) })
	if i < 0 {
		return Story{}, Text{"That client is no longer remembered.", "그 클라이언트의 기록은 더 이상 남아 있지 않습니다."}
	}
	k := clients[i]
	story := Story{Client: k.describe(), Beginnings: k.beginnings(w.settled())}
	lines := k.lines()
	for _, c := range k.connections {
		c.followed = time.Now()
		story.Dropped += c.dropped
		story.Gaps = story.Gaps || c.gaps
		for _, e := range c.waiting {
			lines = append(lines, &line{Exchange: e, connection: c, last: e.Began, notable: true})
		}
	}
	var told inspect.Exchange
	for i, l := range lines {
		routine := !l.notable && isIdle(l.Exchange) || l.API == "ApiVersions" && i > 0
		if l.API == "Metadata" {
			routine, told = same(l.Exchange, told) && told.API != "", l.Exchange
		}
		story.Requests = append(story.Requests, Request{
			Time: l.Began.UnixMilli(), Node: l.connection.node, Port: l.Client.Port(), API: l.API, Repeats: l.repeats, Last: l.last.UnixMilli(),
			Waiting: l.Ended.IsZero(), Routine: routine, Account: accountOf(l.Exchange, i == 0 && !k.first().gaps),
		})
	}
	return story, nil
}

// isIdle reports whether an exchange moved no record and no commit.
func isIdle(e inspect.Exchange) bool {
	return len(e.Parts) == 0 || e.API == "Fetch" && !slices.ContainsFunc(e.Parts, func(p inspect.Part) bool { return p.Count > 0 })
}

// settled is a moment by which every node that answers has reported its requests.
func (w *Watcher) settled() time.Time {
	now := time.Now()
	settled := now
	for _, n := range w.watched {
		if n.status(now) == Up && n.reported.Before(settled) {
			settled = n.reported
		}
	}
	return settled
}

// roster is what the rest of the view needs to know of the clients.
type roster struct {
	clients []Client
	members map[string]memberClient // by member id
}

type memberClient struct {
	Client
	// hungUpOn is the process that saw the member's connection close, if it has no other.
	hungUpOn inspect.Process
}

func newRoster(clients []*client) roster {
	r := roster{members: map[string]memberClient{}}
	for _, k := range clients {
		described := k.describe()
		r.clients = append(r.clients, described)
		for _, c := range k.connections {
			for _, id := range c.members {
				member := memberClient{Client: described}
				if !described.Connected {
					member.hungUpOn = c.process
				}
				r.members[id] = member
			}
		}
	}
	return r
}
