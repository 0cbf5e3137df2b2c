package coordinator

import (
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/records"
)

// Machine is the state of one partition of an internal topic, and the rules that
// change it. It touches no socket, disk, clock or lock: it is told the time, and it
// puts whatever should happen outside it in its Outbox.
//
// A type implements an interface in Go by having its methods, without saying so.
//
// In Kafka: CoordinatorShard.
type Machine interface {
	// Replay is given each record of the partition, from its start, and then Loaded is called.
	Replay(entry logs.Entry) error
	Loaded(now time.Time, took time.Duration)
	// Advance says that the records below the high watermark are safe to show.
	Advance(highWatermark int64)
	// Keys lists what the machine holds, such as the ids of its groups.
	Keys() []string
	// NextTick is when Tick should next be called for a key, or the zero time for never.
	NextTick(key string) time.Time
	Tick(now time.Time, key string)
	// Unload says that another broker leads the partition. No request may be left waiting.
	Unload(now time.Time)
}

// Outbox is what one step of a machine wants done.
//
// In Kafka: CoordinatorResult.
type Outbox struct {
	Events  []events.Event
	Replies []func()
	Writes  []Write
}

// Write is one batch for the machine's own partition.
type Write struct {
	Records []records.Record
	// Appended, if set, is told where the batch ends in the log.
	Appended func(endOffset int64)
	// Then is the machine's next step, once the batch is replicated or has failed.
	Then func(now time.Time, err error)

	Part // for lab 18
}

// Say logs an event when the step is over.
func (o *Outbox) Say(event events.Event) { o.Events = append(o.Events, event) }

// Reply sends a response when the step is over, and no lock is held.
func (o *Outbox) Reply(send func()) { o.Replies = append(o.Replies, send) }

// Write appends a batch when the step is over.
func (o *Outbox) Write(write Write) { o.Writes = append(o.Writes, write) }
