// Package threads lets a few threads serve thousands of connections.
//
// Reading a socket, doing the work and waiting are three different jobs. Each
// has its own place, so that a slow one cannot hold up the others:
//
//	network threads ──▶ request queue ──▶ handlers ──▶ purgatory
//	      ▲                                  │             │
//	      └────────────── outcome ───────────┴─────────────┘
//
// A consumer asks for records, and there are none. Handler 3 parks the request in a
// purgatory, under its partition, and takes the next request. A little later handler 5
// commits a record there, and checks that partition's parked requests. It finds the
// consumer's, reads the record, and hands the response to the consumer's network thread.
// Had nothing come, the purgatory's reaper would have sent an empty response.
//
// # Invariants
//
//   - A request belongs to one place at a time, and moves by being handed over.
//   - A request that waits holds no thread.
//   - A parked request is completed exactly once, whichever threads race for it.
//
// # Read
//
//	thread.go     a goroutine with a thread and a name of its own
//	request.go    what travels round the picture
//	handlers.go   the one queue, and the threads that do the work
//	purgatory.go  waiting without a thread
//
// # Skip
//
//	watchers.go       a purgatory's requests, by what they wait for
//	deadlines.go      the same, by when their time is up
//	abandon.go        giving up when the client has gone
//	guards.go         a handler that panics, and a response with no room
//	idle.go           how handlers wait for work, and stop
//	resize.go         changing the number of threads
//	bell_linux.go     what they sleep on: a futex
//	bell_darwin.go    the same without one
//	scheduler.go      work that no request asked for
//	timing.go         where a request's time went
//	metrics.go        the same, for each API
//	error_counts.go   the error codes that have been sent
//	idleness.go       how much of its time a pool has nothing to do
//	runtime.go        telling Go and the kernel about a thread
//	dump.go           what jstack shows
//	native_linux.go   a thread's name and CPU time
//	native_darwin.go  the same, where Go cannot ask
//
// # In Kafka
//
// RequestChannel, KafkaRequestHandler, DelayedOperationPurgatory and KafkaScheduler. Lab 4.
//
// Left out: resizing the pools while the broker runs, so a new num.io.threads takes a
// restart. Goroutines that Kafka has no thread for, such as those of the Raft library,
// are not in the dump.
package threads
