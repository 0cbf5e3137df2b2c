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

	mu      sync.Mutex
	watched map[int32]*watched
}

// watched is what is known of one node.
type watched struct {
	id      int32
	process inspect.Process
	leave   context.CancelFunc // ends the questions to that process

	serving    bool      // that process has said that it started
	unanswered time.Time // when the oldest open question was put; zero if there is none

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
	for {
		w.follow(ctx, w.Nodes())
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
	var sequence int64
	for {
		asked := time.Now()
		w.mu.Lock()
		n.unanswered = cmp.Or(n.unanswered, asked)
		w.mu.Unlock()

		if state, err := n.process.State(ctx); err == nil {
			image := state.Image()
			w.mu.Lock()
			n.unanswered, n.serving = time.Time{}, state.Started
			if state.Started {
				n.state, n.image = state, image
			}
			w.mu.Unlock()
			entries, _ := n.process.Events(ctx, sequence) // the next round asks for the same ones
			for _, entry := range entries {
				w.addEvent(n.id, image, entry)
				sequence = entry.Sequence
			}
		}
		// A node that is slow to answer is asked less often.
		if !pause(ctx, min(max(pollInterval, 2*time.Since(asked)), time.Second)) {
			return
		}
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

// snapshot returns the nodes in order of id.
func (w *Watcher) snapshot() snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	var nodes []watched
	for _, id := range slices.Sorted(maps.Keys(w.watched)) {
		nodes = append(nodes, *w.watched[id])
	}
	return newSnapshot(time.Now(), nodes)
}
