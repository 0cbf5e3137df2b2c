package threads

import (
	"sync"
	"sync/atomic"
)

// bell is bell_linux.go without a futex, which macOS does not offer to Go.
type bell struct {
	rings atomic.Uint32
	mu    sync.Mutex
	rung  *sync.Cond // made by the first sleeper
}

func (b *bell) ring(sleepers int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rings.Add(1)
	for i := 0; i < sleepers && b.rung != nil; i++ {
		b.rung.Signal()
	}
}

func (b *bell) sleep(seen uint32) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = sync.NewCond(&b.mu)
	}
	if b.rings.Load() == seen {
		b.rung.Wait()
	}
}
