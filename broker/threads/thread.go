package threads

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

// Label is the pprof label that says which thread a profile's sample ran on.
const Label = "thread"

// Thread is a goroutine that has an operating system thread to itself.
type Thread struct {
	name      string
	started   time.Time
	goroutine int // Go's number for it, which finds its stack
	nativeID  int // the kernel's number for it, or 0 where Go cannot ask

	askToStop func()
	ended     chan struct{}
}

// running holds every live *Thread as a key, for the dump.
var running sync.Map

// Naming the process's first thread would rename the process. Keeping main on
// that thread means that no named thread can land there.
func init() { runtime.LockOSThread() }

// Start runs run on a new thread. It should return once stop is closed.
//
// Go would normally move a goroutine between threads as it pleases. Locking it
// to one is what lets top -H and the kernel's CPU accounts speak of it by name.
//
// In Kafka: KafkaThread. Lab 4.
func Start(name string, run func(stop <-chan struct{})) *Thread {
	stop, named := make(chan struct{}), make(chan struct{})
	thread := &Thread{
		name: name, started: time.Now(),
		askToStop: sync.OnceFunc(func() { close(stop) }), ended: make(chan struct{}),
	}
	go func() {
		defer close(thread.ended)
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		thread.goroutine, thread.nativeID = goroutineID(), nameThisThread(name)
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(Label, name)))
		running.Store(thread, nil)
		defer running.Delete(thread)
		close(named)
		run(stop)
	}()
	<-named
	return thread
}

// Name is what the thread is called in a dump.
func (t *Thread) Name() string { return t.name }

// Stop closes the thread's stop channel and waits for it to end.
func (t *Thread) Stop() {
	t.askToStop()
	<-t.ended
}

var procsMu sync.Mutex

// ReserveProcs makes room for n more threads that block in system calls. A
// negative n gives the room back.
//
// Go runs at most GOMAXPROCS goroutines at once, and one that is blocked in
// fsync, or in kevent on macOS, still counts for up to 10 ms. With more such
// threads than cores, a request would wait that long beside an idle CPU.
func ReserveProcs(n int) {
	procsMu.Lock()
	defer procsMu.Unlock()
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + n)
}
