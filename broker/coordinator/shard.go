package coordinator

import (
	"fmt"
	"sync"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/replication"
)

// shard gives the machine of one partition what it lacks: a lock, a log and a
// clock. Keys in different shards never wait for each other.
//
// In Kafka: CoordinatorRuntime.CoordinatorContext.
type shard[M Machine] struct {
	runtime *Runtime[M]
	Leadership

	mu          sync.Mutex // guards the rest, and makes the log's order that of the steps
	unavailable error      // why requests are refused; nil while the shard serves
	partition   *replication.Partition
	machine     M
	out         Outbox
	timers      map[string]*timer
	inherited   int64 // the end of what earlier leaders wrote: see replay
}

// step runs one rule for one key, and carries out what the rule put in the outbox.
// A request, a timer and a finished write all come through here.
//
// The batches are appended under the lock, so the log has them in the order in which
// they were decided. Whatever may call back into the shard waits until it is unlocked.
//
// In Kafka: CoordinatorRuntime.CoordinatorWriteEvent.run.
func (s *shard[M]) step(key string, rule func(now time.Time)) {
	// Defers run last first, so the follow-ups run after the unlock.
	var followUps []func()
	defer func() { runAll(followUps) }()
	s.mu.Lock()
	defer s.mu.Unlock()

	now := time.Now()
	rule(now)
	out := s.out
	s.out = Outbox{}
	for _, write := range out.Writes {
		await := s.startWrite(now, key, write)
		followUps = append(followUps, await)
	}
	s.setTimer(now, key) // when it rings, a goroutine of its own takes a step with Tick
	events.LogAll(out.Events)
	followUps = append(followUps, out.Replies...)
}

// startWrite writes a batch as a producer with acks=all would. A write has three stages:
//
//  1. startWrite, under the shard's lock, puts the batch in the leader's log.
//  2. await, on the same thread with no lock held, parks it in the Produce purgatory.
//  3. finish runs on the thread that completes it, such as the handler of a follower's
//     Fetch. It takes the lock again for another step, which is write.Then.
func (s *shard[M]) startWrite(now time.Time, key string, write Write) (await func()) {
	finish := func(err error) {
		s.step(key, func(now time.Time) { write.Then(now, translate(err)) })
	}
	p, err := s.prepare(now, write) // encodes the records as a batch
	if p == nil {
		return func() { finish(err) }
	}
	p.Err = s.partition.Append(p, replication.AcksAll, s.LeaderEpoch)
	if p.Err == nil && write.Appended != nil {
		// Runtime.Read advances the machine before anything is shown. Doing it here
		// too keeps the list of waiting batches short.
		s.machine.Advance(s.partition.HighWatermark())
		write.Appended(p.Appended.EndOffset)
	}
	produce := &replication.Produce{Acks: replication.AcksAll, Timeout: s.runtime.WriteTimeout}
	produce.Partitions = append(produce.Partitions, p)
	return func() { s.runtime.Replicas.AwaitAcks(produce, func() { finish(p.Err) }) }
}

// replay builds a machine from the whole partition. This is all there is to a
// coordinator's failover: the partition's new leader reads it, and goes on.
//
// It reads to the log end offset, not to the high watermark. A new leader's high
// watermark lags, and the old leader may have acknowledged what lies above it. That end
// is kept as inherited, and Runtime.Read shows nothing until the high watermark is there.
//
// In Kafka: CoordinatorLoaderImpl.load. Lab 9.
func (s *shard[M]) replay(partition *replication.Partition) (machine M, end int64, err error) {
	machine = s.runtime.NewMachine(s.Leadership, &s.out)
	for record, err := range partition.Records(partition.LogStartOffset()) {
		if err != nil {
			return machine, 0, err
		}
		if err := machine.Replay(record); err != nil {
			return machine, 0, fmt.Errorf("offset %d: %w", record.Offset, err)
		}
		end = record.Offset + 1
	}
	return machine, end, nil
}
