package threads

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
)

// Label is the pprof label that says which thread a profile's sample ran on.
const Label = "thread"

// running holds every live *Thread as a key, for the dump.
var running sync.Map

// Naming the process's first thread would rename the process. Keeping main on
// that thread means that no named thread can land there.
func init() { runtime.LockOSThread() }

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

// Name is what the thread is called in a dump.
func (t *Thread) Name() string { return t.name }

// enrol gives the calling thread its name, in the kernel, in profiles and in dumps.
func (t *Thread) enrol() (withdraw func()) {
	t.goroutine = goroutineID()
	t.nativeID = nameThisThread(t.name)
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(Label, t.name)))
	running.Store(t, nil)
	return func() { running.Delete(t) }
}
