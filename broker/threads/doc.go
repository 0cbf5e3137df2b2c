// Package threads lets a few threads serve thousands of connections.
//
// Reading a socket, doing the work and waiting are three different jobs. Each
// has its own place, so that a slow one cannot hold up the others:
//
//	network threads ──▶ request queue ──▶ handlers ──▶ purgatory
//	      ▲                                  │             │
//	      └────────────── outcome ───────────┴─────────────┘
//
// Files, in reading order:
//
//	thread.go         a goroutine with an OS thread and a name of its own
//	request.go        what travels round the picture
//	request_queue.go  the one queue, which pushes back when it is full
//	bell_*.go         how an idle handler sleeps; sleep_linux.go tells Go about it
//	handlers.go       the threads that do the work
//	purgatory.go      waiting without a thread
//	reaper.go         giving up on time
//	scheduler.go      work that no request asked for
//	timing.go         where a request's time went
//	dump.go           what jstack shows; native_*.go asks the kernel
//
// A request belongs to one place at a time, and moves by being handed over. The
// network threads are in package listeners.
//
// In Kafka: RequestChannel, KafkaRequestHandler, DelayedOperationPurgatory and
// KafkaScheduler. Lab 4.
//
// Left out: resizing the pools while the broker runs, so a new num.io.threads
// takes a restart. Goroutines that Kafka has no thread for, such as those of
// the Raft library, are not in the dump.
package threads
