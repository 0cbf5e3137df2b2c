package zookeeper

import (
	"context"
	"time"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// term implements metadata.Term.
type term struct {
	store        *Store
	epoch        int32
	epochVersion int32 // of /controller_epoch, as this controller left it

	first, image *metadata.Image
	stored       tree  // what ZooKeeper holds
	requests     int32 // the version of the request counter

	sessions chan map[int32]metadata.UUID
	ctx      context.Context
	end      context.CancelFunc
}

// open reads everything back from ZooKeeper, and starts watching.
func (t *term) open(ctx context.Context) error {
	t.sessions = make(chan map[int32]metadata.UUID, 1)
	t.ctx, t.end = context.WithCancel(ctx) // a node that stops must not wait for a ZooKeeper that is down
	_, _, deposed, err := t.store.conn.GetW(t.store.root + controllerPath)
	if err == nil {
		go t.watch(deposed)
		err = t.load()
	}
	if err == nil {
		go t.reportSessions()
		return nil
	}
	over := t.ctx.Err() != nil
	t.end()
	// What was read under a successor's hands need not make sense.
	if _, lost := t.store.conn.Multi(t.fence()...); lost != nil || over {
		return errFenced
	}
	return err
}

func (t *term) load() error {
	_, counter, err := t.store.conn.Get(t.store.root + counterPath)
	if err != nil {
		return err
	}
	t.requests = counter.Version
	if t.stored, err = t.store.readTree(); err != nil {
		return err
	}
	if err := t.finishJournal(); err != nil {
		return err
	}
	records, err := t.stored.records()
	if err != nil {
		return err
	}
	// Nothing in ZooKeeper counts changes, so each term counts from its epoch.
	t.first = metadata.Restore(int64(t.epoch)<<32, records)
	t.image = t.first
	return nil
}

// watch ends the term when /controller goes, or may have gone unseen.
func (t *term) watch(deposed <-chan zk.Event) {
	defer t.end()
	timeout := t.store.cfg.ZooKeeperSessionTimeout
	for ticks := time.Tick(max(timeout/10, time.Millisecond)); ; {
		select {
		case <-deposed:
			if t.store.ctx.Err() == nil {
				events.Controller.Warn("controller-znode-lost", "/controller was deleted or its session expired, so this broker is no longer the controller of epoch {epoch}", "epoch", t.epoch).Log()
			}
			return
		case <-ticks:
			if lostAt := t.store.lostAt.Load(); lostAt != nil && time.Since(*lostAt) > timeout {
				events.Controller.Warn("controller-cut-off", "No ZooKeeper server has answered for {timeout}, so another broker may hold /controller by now; this one ends epoch {epoch}",
					"timeout", timeout, "epoch", t.epoch).Log()
				return
			}
		case <-t.ctx.Done():
			return
		case <-t.store.ctx.Done():
			return
		}
	}
}

// reportSessions keeps the latest list of live brokers ready for the controller.
// A watch fires once, so each reading sets the next.
func (t *term) reportSessions() {
	defer t.end()
	for {
		var alive map[int32]metadata.UUID
		var changed <-chan zk.Event
		if t.store.retry(t.ctx, func() (err error) { alive, changed, err = t.store.liveBrokers(); return err }) != nil {
			return
		}
		select {
		case <-t.sessions: // unread, and now out of date
		default:
		}
		t.sessions <- alive
		select {
		case <-changed:
		case <-t.ctx.Done():
			return
		}
	}
}

func (t *term) Epoch() int32                             { return t.epoch }
func (t *term) Image() *metadata.Image                   { return t.first }
func (t *term) Sessions() <-chan map[int32]metadata.UUID { return t.sessions }
func (t *term) Ended() <-chan struct{}                   { return t.ctx.Done() }
func (t *term) Close()                                   { t.end() }
