package threads

import (
	"context"
	"fmt"
	"runtime/pprof"
	"sync"
	"time"
)

// Scheduler runs the work that no request asked for, such as retention and
// checkpoints, on the threads that background.threads counts.
//
// In Kafka: KafkaScheduler. Lab 6.
type Scheduler struct {
	threads []*Thread

	mu      sync.Mutex
	changed sync.Cond // signals a new task, a new size, or the stop
	due     []task
	size    int // a thread with this number or a higher one ends
	stopped bool
}

type task struct {
	name string
	run  func()
}

// NewScheduler starts a scheduler with that many threads.
func NewScheduler(threads int) *Scheduler {
	s := &Scheduler{}
	s.changed.L = &s.mu
	s.Resize(threads)
	return s
}

func (s *Scheduler) add() {
	number := len(s.threads)
	name := fmt.Sprintf("kafka-scheduler-%d", number)
	s.threads = append(s.threads, Start(name, func(<-chan struct{}) { s.work(number, name) }))
}

func (s *Scheduler) work(number int, name string) {
	for next, ok := s.take(number); ok; next, ok = s.take(number) {
		pprof.Do(context.Background(), pprof.Labels(Label, name, "task", next.name), func(context.Context) { next.run() })
	}
}

// Run runs a task once, on the first free thread. It never blocks.
// The name marks the task's samples in a profile.
func (s *Scheduler) Run(name string, run func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopped {
		s.due = append(s.due, task{name, run})
		s.changed.Signal()
	}
}

// Every runs a task after first, and again a period after each run has ended,
// so a slow task never overlaps itself.
func (s *Scheduler) Every(name string, first, period time.Duration, run func()) {
	time.AfterFunc(first, func() {
		s.Run(name, func() {
			run()
			s.Every(name, period, period, run)
		})
	})
}

func (s *Scheduler) take(number int) (next task, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.due) == 0 && !s.stopped && number < s.size {
		s.changed.Wait()
	}
	if len(s.due) == 0 || number >= s.size {
		return task{}, false
	}
	next, s.due[0] = s.due[0], task{}
	s.due = s.due[1:]
	return next, true
}

// Stop waits for the tasks that are already due. Later ones never run.
func (s *Scheduler) Stop() {
	s.mu.Lock()
	s.stopped = true
	s.changed.Broadcast()
	s.mu.Unlock()
	for _, thread := range s.threads {
		thread.Stop()
	}
	ReserveProcs(-len(s.threads))
	s.threads = nil
}
