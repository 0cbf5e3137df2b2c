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

const mostRequests = 14

// Inside is one node's listeners, threads and queues.
type Inside struct {
	Listeners []Listener `json:"listeners,omitempty"`
	Threads   []Thread   `json:"threads,omitempty"`
	Queues    []Queue    `json:"queues,omitempty"`
	// Requests has the latest one of each API from each client.
	Requests []threads.Timing `json:"requests,omitempty"`
}

// Listener is one port and its connections.
type Listener struct {
	Name        string       `json:"name"`
	Controller  bool         `json:"controller"`
	Bound       string       `json:"bound"`
	Advertised  string       `json:"advertised"`
	Connections []Connection `json:"connections,omitempty"`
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
func lookInside(ctx context.Context, n watched) (inside Inside, err error) {
	dump, err1 := n.process.Threads(ctx)
	sockets, err2 := n.process.Sockets(ctx)
	queues, err3 := n.process.Queues(ctx)
	if err := errors.Join(err1, err2, err3); err != nil {
		return inside, err
	}
	for _, bound := range n.state.Listeners {
		listener := Listener{Name: bound.Listener, Controller: slices.Contains(n.state.ControllerListeners, bound.Listener), Bound: bound.Address()}
		if advertised, found := n.image.Brokers[n.id].Endpoint(bound.Listener); found {
			listener.Advertised = advertised.Address()
		}
		for _, socket := range sockets {
			if socket.Listener == bound.Listener && socket.Remote.IsValid() {
				listener.Connections = append(listener.Connections, Connection{socket.Thread, events.Text(socket.ClientID)})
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
	inside.Requests = latestOfEach(queues)
	return inside, nil
}

// latestOfEach keeps a rare request in sight among the followers' constant fetches.
func latestOfEach(queues []inspect.Queue) (latest []threads.Timing) {
	var all []threads.Timing
	for _, queue := range queues {
		all = append(all, queue.Recent...)
	}
	slices.SortFunc(all, func(a, b threads.Timing) int { return b.Received.Compare(a.Received) })
	seen := map[[2]string]bool{}
	for _, request := range all {
		request.ClientID = events.Text(request.ClientID)
		// Clients open each connection with ApiVersions, and a Produce is what the reader came to see.
		fits := len(latest) < mostRequests && request.API != "ApiVersions" || len(latest) < 2*mostRequests && request.API == "Produce"
		if key := [2]string{request.API, request.ClientID}; fits && !seen[key] {
			seen[key], latest = true, append(latest, request)
		}
	}
	slices.SortFunc(latest, func(a, b threads.Timing) int {
		return cmp.Or(cmp.Compare(a.API, b.API), cmp.Compare(a.ClientID, b.ClientID))
	})
	return latest
}
