package threads

import (
	"sync/atomic"
	"time"
)

// Idleness measures how much of their time the threads of one pool have nothing to do.
//
// In Kafka: RequestHandlerAvgIdlePercent and NetworkProcessorAvgIdlePercent. Lab 21.
type Idleness struct {
	alive, idle sharedClock
}

// Start starts a thread as a member of the pool.
func (i *Idleness) Start(name string, run func(stop <-chan struct{})) *Thread {
	return Start(name, func(stop <-chan struct{}) {
		i.alive.enter()
		defer i.alive.leave()
		run(stop)
	})
}

// Begin says that a member is about to wait for work.
func (i *Idleness) Begin() { i.idle.enter() }

// End says that it has stopped waiting.
func (i *Idleness) End() { i.idle.leave() }

// PoolTime is a pool's time, added up over its threads.
type PoolTime struct {
	Alive, Idle time.Duration
}

// Read includes the waits that have not ended yet.
func (i *Idleness) Read() PoolTime { return PoolTime{Alive: i.alive.total(), Idle: i.idle.total()} }

// sharedClock adds up the time that any number of threads spend inside it. A thread
// subtracts the time when it enters and adds the time when it leaves, so the sum lacks
// only the present time, once for each thread that is still inside.
//
// The sum and the number inside share one integer, so that they change together with
// no lock: microseconds in the high bits, and threads in the low ones.
type sharedClock struct {
	packed atomic.Int64
}

// threadBits has room for more than the 10,000 threads at which Go ends a process.
const threadBits = 14

func shiftedNow() int64 { return now().Microseconds() << threadBits }

func (c *sharedClock) enter() { c.packed.Add(1 - shiftedNow()) }
func (c *sharedClock) leave() { c.packed.Add(shiftedNow() - 1) }

// total starts again from 0 after 35 years of threads' time.
func (c *sharedClock) total() time.Duration {
	packed := c.packed.Load()
	inside := packed & (1<<threadBits - 1)
	microseconds := uint64(packed+inside*shiftedNow()) >> threadBits
	return time.Duration(microseconds) * time.Microsecond
}
