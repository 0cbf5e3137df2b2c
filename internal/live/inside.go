package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"glassbroker/broker/events"
	"glassbroker/broker/threads"
	"glassbroker/internal/inspect"
)

// The rows of requests, for clients and for other nodes.
const (
	mostClientRequests = 40
	mostNodeRequests   = 12
)

// Inside is one node's listeners, threads and queues.
type Inside struct {
	Listeners []Listener `json:"listeners,omitempty"`
	Threads   []Thread   `json:"threads,omitempty"`
	Queues    []Queue    `json:"queues,omitempty"`
	// Requests has the latest one of each API from each client.
	Requests []Timed `json:"requests,omitempty"`
}

// Timed is a request with its threads and timings.
type Timed struct {
	threads.Timing
	BetweenNodes bool     `json:"betweenNodes"`
	Account      *Account `json:"account,omitempty"` // nil if it came before anyone watched
}

// Listener is one port and its connections.
type Listener struct {
	Name        string       `json:"name"`
	Controller  bool         `json:"controller"`
	Bound       string       `json:"bound"`
	Advertised  string       `json:"advertised"`
	Connections []Connection `json:"connections,omitempty"`
	// Raft counts the other voters' connections, which the network threads have handed over.
	Raft int `json:"raft"`
}

// Connection says which network thread has which client.
type Connection struct {
	Thread   string `json:"thread"`
	ClientID string `json:"clientId"`
}

// Thread is a line of jstack.
type Thread struct {
	Name  string  `json:"name"`
	State string  `json:"state"`
	CPUMS float64 `json:"cpuMs,omitempty"` // not on macOS
}

// Queue is a request queue's depth.
type Queue struct {
	Controller bool `json:"controller"`
	Waiting    int  `json:"waiting"`
	Capacity   int  `json:"capacity"`
}

// lookInside is only done while a page shows it: a dump stops the node for a moment.
func (w *Watcher) lookInside(ctx context.Context, n watched) (inside Inside, err error) {
	dump, err1 := n.process.Threads(ctx)
	sockets, err2 := n.process.Sockets(ctx)
	queues, err3 := n.process.Queues(ctx)
	latest, err4 := n.process.Latest(ctx)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return inside, err
	}
	for _, bound := range n.state.Listeners {
		listener := Listener{Name: bound.Listener, Controller: slices.Contains(n.state.ControllerListeners, bound.Listener), Bound: bound.Address()}
		if advertised, found := n.image.Brokers[n.id].Endpoint(bound.Listener); found {
			listener.Advertised = advertised.Address()
		}
		for _, socket := range sockets {
			switch {
			case !socket.Remote.IsValid():
			case socket.Listener == bound.Listener:
				listener.Connections = append(listener.Connections, Connection{socket.Thread, events.Text(socket.ClientID)})
			case socket.Listener == "" && listener.Controller && int32(socket.Local.Port()) == bound.Port:
				listener.Raft++
			}
		}
		inside.Listeners = append(inside.Listeners, listener)
	}
	for _, thread := range dump {
		state, _, _ := strings.Cut(thread.State(), " ")
		inside.Threads = append(inside.Threads, Thread{thread.Name, state, thread.CPU.Seconds() * 1000})
	}
	for _, queue := range queues {
		inside.Queues = append(inside.Queues, Queue{queue.Controller, queue.Waiting, queue.Capacity})
	}
	inside.Requests = w.latestOfEach(n, latest)
	return inside, nil
}

// latestOfEach adds to what earlier looks found, as a busy node soon forgets a rare request.
// Clients and nodes have their own rows, so that neither can push out the other's.
func (w *Watcher) latestOfEach(n watched, found []inspect.Latest) (rows []Timed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	remembered := w.watched[n.id]
	if remembered == nil || remembered.process != n.process {
		return nil
	}
	all := slices.Concat(found, remembered.latest)
	slices.SortStableFunc(all, func(a, b inspect.Latest) int { return b.Received.Compare(a.Received) })
	remembered.latest = nil
	seen := map[[2]string]bool{}
	room := map[bool]int{false: mostClientRequests, true: mostNodeRequests}
	for _, request := range all {
		row := Timed{Timing: request.Timing, BetweenNodes: request.BetweenNodes}
		key := [2]string{request.API, request.ClientID}
		// Clients open each connection with ApiVersions, which would take half of the rows.
		if seen[key] || room[row.BetweenNodes] == 0 || request.API == "ApiVersions" || w.OwnClientID != "" && request.ClientID == w.OwnClientID {
			continue
		}
		seen[key] = true
		room[row.BetweenNodes]--
		remembered.latest = append(remembered.latest, request)
		row.ClientID = events.Text(row.ClientID)
		if request.Exchange != nil {
			row.Account = new(accountOf(*request.Exchange, false))
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Timed) int { return cmp.Or(cmp.Compare(a.ClientID, b.ClientID), cmp.Compare(a.API, b.API)) })
	return rows
}
