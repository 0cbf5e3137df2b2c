package threads

import (
	"runtime"
	"sync"
	"time"
)

// Thread is a goroutine that has an operating system thread to itself.
type Thread struct {
	name      string
	started   time.Time
	goroutine int // Go's number for it, which finds its stack
	nativeID  int // the kernel's number for it, or 0 where Go cannot ask

	askToStop func()
	ended     chan struct{}
}

// Start runs run on a new thread. run should return once stop is closed, which is
// Go's way of interrupting: whoever waits on a channel wakes when it is closed.
//
// A goroutine is like a virtual thread in Java, and Go would move it between real
// threads as it pleases. Locking it to one is what lets top -H and the kernel's
// CPU accounts speak of it by name.
//
// In Kafka: KafkaThread. Lab 4.
func Start(name string, run func(stop <-chan struct{})) *Thread {
	stop := make(chan struct{})
	named := make(chan struct{})
	thread := &Thread{name: name, started: time.Now(), ended: make(chan struct{})}
	thread.askToStop = sync.OnceFunc(func() { close(stop) })
	go func() {
		defer close(thread.ended) // a defer runs when the function returns, like a finally
		runtime.LockOSThread()    // never unlocked, so the thread ends with the goroutine
		withdraw := thread.enrol()
		defer withdraw()
		close(named)
		run(stop)
	}()
	<-named
	return thread
}

// Stop closes the thread's stop channel and waits for it to end.
func (t *Thread) Stop() {
	t.askToStop()
	<-t.ended
}
