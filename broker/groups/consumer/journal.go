package consumer

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// journal holds the records that a group has made and that are not known to be replicated.
//
// A record says what has changed, so none may be missing from the log: without "A has let go
// of 1", the next coordinator would find two owners. Hence one batch is on its way at a time,
// and if it fails it is sent again before anything newer. Meanwhile the records of many
// heartbeats gather for the next batch.
//
// Kafka undoes in memory what it could not write. Here the change stays, and no member hears of it.
type journal struct {
	step    []records.Record   // of the present step
	queue   [][]records.Record // of earlier steps, oldest first
	written int                // how many steps have left the queue
	// lastTarget is what written will be once the newest target assignment is stored.
	lastTarget int
	writing    bool
	waiting    []waiter
	closed     bool

	// The most bytes in a batch, and the version of the image that said so.
	room        int
	roomVersion int64
}

// waiter is a response that may be sent once so many steps are written.
type waiter struct {
	steps int
	send  func(error)
}

// markTarget follows the records of a target assignment.
func (j *journal) markTarget() { j.lastTarget = j.written + len(j.queue) + 1 }

func (j *journal) add(written ...records.Record) { j.step = append(j.step, written...) }

// WhenStored calls send, outside the step, once all that the group has decided so far is
// replicated, or has failed to be. Even a heartbeat that changes nothing may show what another has changed.
func (g *Group) WhenStored(send func(error)) {
	j := &g.journal
	g.endStep()
	if len(j.queue) == 0 {
		g.Out.Reply(func() { send(nil) })
		return
	}
	j.waiting = append(j.waiting, waiter{j.written + len(j.queue), send})
}

// Flush ends a step. It sends the oldest records to the log, unless some are on their way.
func (g *Group) Flush() {
	j := &g.journal
	g.endStep()
	if j.writing || len(j.queue) == 0 {
		return
	}
	steps, room := 0, g.batchBytes()
	for steps == 0 || steps < len(j.queue) && sizeOf(j.queue[steps]) <= room {
		room -= sizeOf(j.queue[steps])
		steps++
	}
	j.writing = true
	g.Out.Write(coordinator.Write{
		Records: slices.Concat(j.queue[:steps]...),
		Then:    func(_ time.Time, err error) { g.finishWrite(steps, err) },
	})
}

// endStep keeps the records of one step together, so that they are in the log all or none. If
// they are too many for that, they are stored in their order, which is the next best thing.
func (g *Group) endStep() {
	j := &g.journal
	if len(j.step) > 0 && sizeOf(j.step) <= g.batchBytes() {
		j.queue = append(j.queue, j.step)
	} else {
		j.queue = slices.AppendSeq(j.queue, slices.Chunk(j.step, 1))
	}
	j.step = nil
}

func (g *Group) finishWrite(steps int, err error) {
	j := &g.journal
	j.writing = false
	if j.closed {
		return
	}
	if err != nil {
		// The members try again, and the first of them has the batch sent again.
		g.Out.Say(events.Groups.Warn("group-not-stored",
			"group {group} could not store its changes in __consumer_offsets, so no member hears of them yet: {error}",
			"group", g.ID, "error", err))
		g.answer(len(j.waiting), err)
		return
	}
	j.queue = j.queue[steps:]
	j.written += steps
	ready := 0
	for ready < len(j.waiting) && j.waiting[ready].steps <= j.written {
		ready++
	}
	g.answer(ready, nil)
	g.Flush()
}

// answer sends the responses that have waited longest.
func (g *Group) answer(count int, err error) {
	for _, w := range g.journal.waiting[:count] {
		g.Out.Reply(func() { w.send(err) })
	}
	g.journal.waiting = g.journal.waiting[count:]
}

// writeLast writes the tombstones that are left without waiting for its turn, so
// that they are in the log before the records of the group that comes next.
func (g *Group) writeLast(successor []records.Record) {
	j := &g.journal
	g.endStep()
	tombstones := slices.DeleteFunc(slices.Concat(j.queue...), func(r records.Record) bool { return r.Value != nil })
	j.closed = true
	j.queue = nil
	g.Out.Write(coordinator.Write{
		Records: append(tombstones, successor...),
		Then:    func(_ time.Time, err error) { g.answer(len(j.waiting), err) },
	})
}

// Unload sends every waiting member off to find the next coordinator.
func (g *Group) Unload() {
	g.journal.closed = true
	g.answer(len(g.journal.waiting), kerr.NotCoordinator)
}

// batchBytes leaves half of the topic's largest batch for what surrounds the keys and values.
func (g *Group) batchBytes() int {
	j := &g.journal
	image := g.Image()
	if j.room == 0 || j.roomVersion != image.Version {
		j.room = g.Config.Topic(image, metadata.OffsetsTopic).MaxMessageBytes / 2
		j.roomVersion = image.Version
	}
	return j.room
}

func sizeOf(written []records.Record) (bytes int) {
	for _, record := range written {
		bytes += len(record.Key) + len(record.Value)
	}
	return bytes
}
