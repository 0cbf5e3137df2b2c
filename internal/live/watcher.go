package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const (
	pollInterval = 200 * time.Millisecond
	// silence is how long a question goes unanswered before the page says so.
	silence = 1500 * time.Millisecond
)

// Status is how a node looks from outside.
type Status string

// The statuses.
const (
	Up       Status = "up"
	Starting Status = "starting" // it has a process, which does not serve yet
	Silent   Status = "silent"   // it has a process, which does not answer
	Down     Status = "down"     // it has no process
)

// Watcher keeps each node's latest answer.
type Watcher struct {
	Timeline
	// Nodes returns the PID of each node by its id, with 0 for one that is not running.
	Nodes func() map[int32]int
	// OwnClientID is that of the questions with which the caller checks on the nodes. They are not shown.
	OwnClientID string

	mu          sync.Mutex
	watched     map[int32]*watched
	connections connections
	history     history
}

// watched is what is known of one node.
type watched struct {
	id      int32
	process inspect.Process
	leave   context.CancelFunc // ends the questions to that process

	serving    bool             // that process has said that it started
	unanswered time.Time        // when the oldest open question was put; zero if there is none
	reported   time.Time        // when the last answered one was
	latest     []inspect.Latest // the requests that pages have been shown

	// The last answer of a node that served, perhaps from an earlier process.
	state inspect.State
	image *metadata.Image
}

func (n watched) status(now time.Time) Status {
	switch {
	case n.process == 0:
		return Down
	case !n.unanswered.IsZero() && now.Sub(n.unanswered) > silence:
		return Silent
	case !n.serving:
		return Starting
	}
	return Up
}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	var coordinators map[string]int32
	for round := 0; ; round++ {
		w.follow(ctx, w.Nodes())
		s := w.nodesNow()
		coordinators = w.tellOfCoordinators(s, coordinators)
		if round%int(time.Second/pollInterval) == 0 {
			w.tellOfBeginnings()
		}
		if s.now.Sub(s.history.at) >= sampleInterval {
			next := s.history.next(s)
			w.mu.Lock()
			w.history = next
			w.mu.Unlock()
		}
		if !pause(ctx, pollInterval) {
			return
		}
	}
}

// follow gives each process a goroutine, so that a frozen one holds up no other.
func (w *Watcher) follow(ctx context.Context, pids map[int32]int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, n := range w.watched {
		if pid, listed := pids[id]; !listed || inspect.Process(pid) != n.process {
			n.leave()
			w.connections.lose(n.process)
		}
	}
	previous := w.watched
	w.watched = map[int32]*watched{}
	for id, pid := range pids {
		n := cmp.Or(previous[id], &watched{image: &metadata.Image{}, leave: func() {}})
		if previous[id] == nil || inspect.Process(pid) != n.process {
			n = &watched{id: id, process: inspect.Process(pid), leave: func() {}, state: n.state, image: n.image}
			if pid != 0 {
				asking, leave := context.WithCancel(ctx)
				n.leave = leave
				go w.ask(asking, n)
			}
		}
		w.watched[id] = n
	}
}

func (w *Watcher) ask(ctx context.Context, n *watched) {
	var lastEvent, lastExchange int64
	for {
		asked := time.Now()
		w.mu.Lock()
		n.unanswered = cmp.Or(n.unanswered, asked)
		w.mu.Unlock()

		// In this order, a member that has left and hung up is never taken for one that only hung up.
		traffic, err1 := n.process.Traffic(ctx, lastExchange)
		state, err2 := n.process.State(ctx)
		if err1 == nil && err2 == nil {
			if len(traffic.Done) > 0 {
				lastExchange = traffic.Done[len(traffic.Done)-1].Sequence
			}
			image := state.Image()
			w.take(ctx, n, asked, state, image, traffic)
			entries, _ := n.process.Events(ctx, lastEvent) // the next round asks for the same ones
			for _, entry := range entries {
				w.addEvent(n.id, image, entry)
				lastEvent = entry.Sequence
			}
		}
		// A node that is slow to answer is asked less often.
		if !pause(ctx, min(max(pollInterval, 2*time.Since(asked)), time.Second)) {
			return
		}
	}
}

func (w *Watcher) take(ctx context.Context, n *watched, asked time.Time, state inspect.State, image *metadata.Image, traffic inspect.Traffic) {
	own := func(e inspect.Exchange) bool { return w.OwnClientID != "" && e.ClientID == w.OwnClientID }
	traffic.Done, traffic.Waiting = slices.DeleteFunc(traffic.Done, own), slices.DeleteFunc(traffic.Waiting, own)
	w.mu.Lock()
	defer w.mu.Unlock()
	n.unanswered, n.reported, n.serving = time.Time{}, asked, state.Started
	if state.Started {
		n.state, n.image = state, image
	}
	w.connections.take(n, asked, traffic)
	if ctx.Err() != nil {
		w.connections.lose(n.process) // it ended while this answer was on its way
	}
}

func pause(ctx context.Context, length time.Duration) (goOn bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// snapshot has the clients too.
func (w *Watcher) snapshot() snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.snapshotOfNodes()
	s.roster = newRoster(w.connections.clients())
	return s
}

// nodesNow spares the work of sorting out the clients.
func (w *Watcher) nodesNow() snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.snapshotOfNodes()
}

// snapshotOfNodes has them in order of id. The caller holds the lock.
func (w *Watcher) snapshotOfNodes() snapshot {
	var nodes []watched
	for _, id := range slices.Sorted(maps.Keys(w.watched)) {
		nodes = append(nodes, *w.watched[id])
	}
	s := newSnapshot(time.Now(), nodes)
	s.history = w.history
	return s
}
