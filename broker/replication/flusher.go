package replication

import (
	"fmt"
	"sync"
	"time"

	"glassbroker/broker/threads"
)

const (
	// Several, because a filesystem can commit the flushes of different files together.
	flushThreads = 4
	flushRetry   = 50 * time.Millisecond
)

// flusher is the threads that wait for the disk so that handlers need not.
//
// A partition has one flush running at most. The writes that arrive meanwhile all
// share the next one, so a slow disk costs each write time but hardly limits how
// many there can be. Kafka has no such threads.
type flusher struct {
	threads []*threads.Thread
	work    chan struct{}

	mu    sync.Mutex
	queue []*Partition
}

func startFlusher() *flusher {
	f := &flusher{work: make(chan struct{}, flushThreads)}
	threads.ReserveProcs(flushThreads)
	for i := range flushThreads {
		f.threads = append(f.threads, threads.Start(fmt.Sprintf("log-flusher-%d", i), func(stop <-chan struct{}) {
			for {
				select {
				case <-f.work:
					for p := f.take(); p != nil; p = f.take() {
						p.flush()
					}
				case <-stop:
					return
				}
			}
		}))
	}
	return f
}

// pauseAfterFailedFlush waits for a file descriptor or for space. If the disk itself
// said no, the log refuses everything from then on, and there is nothing to wait for:
// the kernel may have dropped the pages, and would report success the next time.
func (p *Partition) pauseAfterFailedFlush() {
	if p.replica.log.Failed() == nil {
		time.Sleep(flushRetry)
	}
}

func (f *flusher) add(p *Partition) {
	f.mu.Lock()
	f.queue = append(f.queue, p)
	f.mu.Unlock()
	nudge(f.work)
}

func (f *flusher) take() (p *Partition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.queue) > 0 {
		p, f.queue = f.queue[0], f.queue[1:]
	}
	return p
}

func (f *flusher) close() {
	for _, thread := range f.threads {
		thread.Stop()
	}
	threads.ReserveProcs(-flushThreads)
}

// nudge wakes a thread without ever waiting. If the channel is full, the thread
// has a wake-up coming already.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
