package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Controller is the thread that decides while this node is active, and waits
// for its turn while it is not.
type Controller struct {
	config *config.Broker
	store  metadata.Store
	// feed is what has been committed, for the brokers to pull. It is nil unless this
	// node is active.
	feed atomic.Pointer[feed]
	// tasks is the requests that handlers have queued with Decide. mu is held to add
	// one and to clear feed, so that none is queued after a term's last look.
	tasks    chan task
	mu       sync.Mutex
	lifetime // the thread, and pulling: the purgatory where brokers wait for news
}

// Decision is one turn of the controller, and every rule is a method of it.
// A rule reads the image and adds records, which are then committed together or not
// at all. These are records of the metadata, such as "broker 3 is fenced".
//
// A rule that returns an error has written nothing, unless it says otherwise.
type Decision struct {
	// Image already shows the records written so far, so that the second half
	// of a decision can build on the first.
	Image *metadata.Image
	// Records and Events take effect only once the store has the records.
	Records []metadata.Record
	Events  []events.Event

	config        *config.Broker
	sessions      *Sessions
	version       int64 // of the image that this decision will produce
	newPartitions int
	replicas      map[int32]int // on each broker; counted when first needed
}

func (d *Decision) addRecords(records ...metadata.Record) {
	if len(records) > 0 {
		d.Records = append(d.Records, records...)
		d.Image = d.Image.Apply(records)
	}
}

func (d *Decision) say(event events.Event) { d.Events = append(d.Events, event) }

// task is a rule to run, and what to call once what it wrote is committed.
type task struct {
	rule func(*Decision)
	done func(error)
}

// standForElection is the thread's whole life. Which node is the active controller
// is the store's business: Lead returns when it is this one.
func (c *Controller) standForElection(ctx context.Context) error {
	for ctx.Err() == nil {
		term, err := c.store.Lead(ctx)
		if err != nil {
			return err
		}
		whyItEnded := c.serve(ctx, term)
		c.resign(term, whyItEnded)
	}
	return nil
}

// serve is one term: take the next thing that needs deciding, decide it, commit.
//
// In Kafka: QuorumController and its KafkaEventQueue, and KIP-631. Lab 15.
func (c *Controller) serve(ctx context.Context, term metadata.Term) error {
	sessions := NewSessions(c.config.BrokerSessionTimeout, time.Now())
	err := c.takeOver(ctx, term, sessions)
	expiry, imbalance := c.timers()
	for err == nil {
		select {
		case next := <-c.tasks:
			err = c.run(term, sessions, next) // decide, and then next.done
		case <-expiry:
			err = c.expireSessions(term, sessions) // decide, with Decision.ExpireSessions
		case held := <-term.Sessions():
			// ZooKeeper has said who is alive now. On Raft this case never comes.
			sessions.held = held
			err = c.decide(term, sessions, (*Decision).ExpireSessions)
		case <-imbalance:
			err = c.decide(term, sessions, (*Decision).RebalanceLeaders)
		case <-term.Ended():
			err = errTermEnded
		case <-ctx.Done():
			err = errStopping
		}
	}
	return err
}

// decide runs a rule and commits what it wrote. Nobody hears of a decision
// before the store has it, or a successor could contradict it.
//
// In Kafka: QuorumController.ControllerWriteEvent.
func (c *Controller) decide(term metadata.Term, sessions *Sessions, rule func(*Decision)) error {
	current := c.feed.Load()
	sessions.Advance(time.Now())
	decision := NewDecision(c.config, current.image, sessions)
	rule(decision)
	if len(decision.Records) == 0 {
		events.LogAll(decision.Events)
		return nil
	}
	image, err := term.Commit(decision.Records)
	if err != nil {
		return notCommitted(err)
	}
	events.LogAll(decision.Events)
	c.countElections(decision)
	c.feed.Store(current.with(decision.Records, image))
	c.pulling.Check(struct{}{}) // finishes every broker's parked request for news
	return nil
}
