package controller

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const (
	maxQueuedTasks = 10_000
	// UpdateWait is how long a broker's request for news is held when there is none.
	UpdateWait = time.Second
)

// lifetime is the controller's thread, and the brokers that wait for its news.
type lifetime struct {
	thread  *threads.Thread
	cancel  context.CancelFunc
	pulling *threads.Purgatory[struct{}]
	// sessionEnds is a copy for other threads, made at each look for silent brokers.
	sessionEnds atomic.Pointer[map[int32]time.Time]

	elections elections
}

// Start starts the thread. It calls fail if the store cannot go on.
func Start(cfg *config.Broker, store metadata.Store, fail func(error)) *Controller {
	ctx, cancel := context.WithCancel(context.Background())
	c := &Controller{config: cfg, store: store, tasks: make(chan task, maxQueuedTasks)}
	c.cancel = cancel
	c.pulling = threads.NewPurgatory[struct{}](cfg.NodeID, "Metadata")
	c.thread = threads.Start(fmt.Sprintf("quorum-controller-%d-event-handler", cfg.NodeID), func(<-chan struct{}) {
		if err := c.standForElection(ctx); err != nil {
			fail(err)
		}
	})
	return c
}

// timers returns when to look for silent brokers, and when for partitions to hand
// back to their preferred leaders. A nil channel never delivers.
func (c *Controller) timers() (expiry, imbalance <-chan time.Time) {
	if c.config.AutoLeaderRebalance {
		imbalance = time.Tick(c.config.LeaderImbalanceCheckInterval)
	}
	return time.Tick(max(c.config.BrokerSessionTimeout/16, time.Millisecond)), imbalance
}

// notCommitted turns the store's error into the one that a request is given.
func notCommitted(err error) error {
	if errors.Is(err, metadata.ErrTooLarge) {
		return wire.Errorf(kerr.PolicyViolation, "%v", err)
	}
	return wire.Errorf(kerr.NotController, "a change could not be committed: %v", err)
}

// run decides what a request asks for. An error from it ends the term.
func (c *Controller) run(term metadata.Term, sessions *Sessions, next task) error {
	err := c.decide(term, sessions, next.rule)
	next.done(err)
	if errors.Is(err, kerr.PolicyViolation) {
		return nil // the store refused this one change, and is as it was
	}
	return err
}

// expireSessions first takes the tasks that are waiting now, and no later ones:
// a heartbeat among them was not late, but a busy queue must not keep the dead alive.
func (c *Controller) expireSessions(term metadata.Term, sessions *Sessions) error {
	asOf := time.Now()
	for range len(c.tasks) {
		if err := c.run(term, sessions, <-c.tasks); err != nil {
			return err
		}
	}
	return c.decide(term, sessions, func(d *Decision) {
		sessions.Advance(asOf)
		d.ExpireSessions()
		c.sessionEnds.Store(new(d.sessionEnds()))
	})
}

// sessionEnds has nothing on ZooKeeper, which keeps the sessions itself.
func (d *Decision) sessionEnds() map[int32]time.Time {
	if d.sessions.held != nil {
		return nil
	}
	ends := map[int32]time.Time{}
	for _, broker := range d.Image.AliveBrokers() {
		ends[broker.ID] = d.sessions.now.Add(d.sessions.timeout - d.sessions.silence(broker.ID))
	}
	return ends
}

// SessionEnds says when each broker will be fenced, unless it sends a heartbeat first.
// It is nil if this node is not active.
func (c *Controller) SessionEnds() map[int32]time.Time {
	ends := c.sessionEnds.Load()
	if ends == nil {
		return nil
	}
	return *ends
}

var (
	errTermEnded = wire.Errorf(kerr.NotController, "it can no longer be sure that it is the only active controller")
	errStopping  = wire.Errorf(kerr.NotController, "the node is stopping")
)

// takeOver starts a term.
func (c *Controller) takeOver(ctx context.Context, term metadata.Term, sessions *Sessions) (err error) {
	if term.Sessions() != nil {
		select {
		case sessions.held = <-term.Sessions():
		case <-term.Ended():
			return errTermEnded
		case <-ctx.Done():
			return errStopping
		}
	}
	image := term.Image()
	first := NewDecision(c.config, image, sessions)
	first.Bootstrap()
	if len(first.Records) > 0 {
		image, err = term.Commit(first.Records)
		if err != nil {
			return err
		}
	}
	c.feed.Store(&feed{image: image})
	events.Controller.Info("controller-active", "node {node} is the active controller in epoch {epoch}, with {brokers} broker(s) and {topics} topic(s)",
		"node", c.config.NodeID, "epoch", term.Epoch(), "brokers", len(image.Brokers), "topics", len(image.Topics)).Log()
	return c.decide(term, sessions, (*Decision).ExpireSessions)
}

func (c *Controller) resign(term metadata.Term, cause error) {
	c.mu.Lock()
	c.feed.Store(nil)
	c.mu.Unlock()
	c.sessionEnds.Store(nil)
	for len(c.tasks) > 0 {
		(<-c.tasks).done(kerr.NotController)
	}
	c.pulling.Check(struct{}{})
	term.Close()
	events.Controller.Info("controller-resigned", "node {node} is no longer the active controller: {cause}",
		"node", c.config.NodeID, "cause", cause).Log()
}

// Decide queues a rule for the controller's thread and returns at once. done is
// called with nil when what the rule wrote has been committed.
func (c *Controller) Decide(rule func(*Decision), done func(error)) {
	if err := c.enqueue(task{rule, done}); err != nil {
		done(err)
	}
}

func (c *Controller) enqueue(next task) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.feed.Load() == nil {
		return kerr.NotController
	}
	select {
	case c.tasks <- next:
		return nil
	default:
		return wire.Errorf(kerr.RequestTimedOut, "The controller already has %d requests waiting.", maxQueuedTasks)
	}
}

// Image returns what has been committed, or nil if this node is not active.
func (c *Controller) Image() *metadata.Image {
	if current := c.feed.Load(); current != nil {
		return current.image
	}
	return nil
}

// AwaitUpdate answers a broker's long poll for what came after its version.
func (c *Controller) AwaitUpdate(version int64, done func(metadata.Update, error)) {
	ready := func() bool {
		image := c.Image()
		return image == nil || image.Version > version
	}
	c.pulling.Park([]struct{}{{}}, UpdateWait, ready, func(bool) {
		if current := c.feed.Load(); current != nil {
			done(current.after(version), nil)
		} else {
			done(metadata.Update{}, kerr.NotController)
		}
	})
}

// Close ends the term, if there is one, and stops the thread.
func (c *Controller) Close() {
	c.cancel()
	c.thread.Stop()
	c.pulling.Stop()
}
