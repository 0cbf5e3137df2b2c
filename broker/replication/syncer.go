package replication

import (
	"fmt"
	"sync"
	"time"

	"glassbroker/broker/threads"
)

const (
	// Several, because a filesystem can commit the syncs of different files together.
	syncThreads = 4
	syncRetry   = 50 * time.Millisecond
)

// syncer is the threads that wait for the disk so that handlers need not.
//
// A partition has one sync running at most. The writes that arrive meanwhile all
// share the next one, so a slow disk costs each write time but hardly limits how
// many there can be. Kafka has no such threads.
type syncer struct {
	threads []*threads.Thread
	work    chan struct{}

	mu    sync.Mutex
	queue []*Partition
}

func startSyncer() *syncer {
	s := &syncer{work: make(chan struct{}, syncThreads)}
	threads.ReserveProcs(syncThreads)
	for i := range syncThreads {
		s.threads = append(s.threads, threads.Start(fmt.Sprintf("log-syncer-%d", i), func(stop <-chan struct{}) {
			for {
				select {
				case <-s.work:
					for p := s.take(); p != nil; p = s.take() {
						p.sync()
					}
				case <-stop:
					return
				}
			}
		}))
	}
	return s
}

// sync makes the log durable, which may let the high watermark move. If the disk
// itself says no, the log refuses everything from then on: the kernel may have
// dropped the pages, and would report success the next time.
func (p *Partition) sync() {
	if p.disk.Sync() != nil && p.disk.Failed() == nil {
		time.Sleep(syncRetry) // no file descriptor or no space to be had, for now
	}
	p.update(func(now time.Time) bool {
		p.syncing = false
		p.advanceHighWatermark(now)
		return true
	})
}

func (s *syncer) add(p *Partition) {
	s.mu.Lock()
	s.queue = append(s.queue, p)
	s.mu.Unlock()
	nudge(s.work)
}

func (s *syncer) take() (p *Partition) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) > 0 {
		p, s.queue = s.queue[0], s.queue[1:]
	}
	return p
}

func (s *syncer) close() {
	for _, thread := range s.threads {
		thread.Stop()
	}
	threads.ReserveProcs(-syncThreads)
}

// nudge wakes a thread without ever waiting. If the channel is full, the thread
// has a wake-up coming already.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
