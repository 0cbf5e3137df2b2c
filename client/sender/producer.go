package sender

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/records"
	"glassbroker/internal/cli"
)

// Producer writes records.
type Producer struct {
	settings Settings
	client   *kgo.Client
	log      io.Writer

	wake       chan struct{}
	finished   chan struct{}   // closed when the sender goroutine has ended
	background context.Context // ends with Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	mu           sync.Mutex // guards what follows, and every topic, queue and batch
	topics       map[string]*topic
	queues       []*queue // of all topics
	freeMemory   int
	memoryFreed  *sync.Cond
	blocked      int            // calls of Send that wait for memory
	busy         map[int32]bool // brokers that owe a Produce response
	requests     int
	dueCallbacks []func()
	closing      bool

	producer        records.Producer
	initProducer    attempt
	refresh         attempt
	refreshedAt     time.Time
	metadataIsStale bool
}

// New starts a producer. As in Java, that succeeds whether or not a broker answers. Warnings go to log.
func New(settings Settings, log io.Writer) (*Producer, error) {
	client, err := kgo.NewClient(append(settings.clientOptions, cli.Watch(log, false), cli.LogRejections(log))...)
	if err != nil {
		return nil, err
	}
	p := &Producer{
		settings: settings, client: client, log: log, wake: make(chan struct{}, 1), finished: make(chan struct{}),
		topics: map[string]*topic{}, freeMemory: settings.BufferMemory, busy: map[int32]bool{}, producer: noProducer,
	}
	p.memoryFreed = sync.NewCond(&p.mu)
	p.background, p.stop = context.WithCancel(context.Background())
	go p.run()
	return p, nil
}

// Close sends what is waiting without lingering, and returns after the last callback.
// A callback must not call it.
func (p *Producer) Close() {
	p.mu.Lock()
	p.closing = true
	p.memoryFreed.Broadcast()
	p.mu.Unlock()
	p.wakeSender()
	<-p.finished
	p.stop()
	p.client.Close()
	p.goroutines.Wait()
}

func (p *Producer) wakeSender() {
	select {
	case p.wake <- struct{}{}:
	default: // it is going to wake already
	}
}

// awaitWork naps. Java works out when the next batch is due, and sleeps until then.
func (p *Producer) awaitWork() {
	select {
	case <-p.wake:
	case <-time.After(5 * time.Millisecond):
	}
}

// inBackground makes one request, so that the sender goroutine never waits for a broker.
func (p *Producer) inBackground(request func(context.Context)) {
	p.goroutines.Go(func() {
		ctx, cancel := context.WithTimeout(p.background, p.settings.RequestTimeout)
		defer cancel()
		request(ctx)
		p.wakeSender()
	})
}

// attempt keeps a kind of request to one at a time, with a pause between two.
type attempt struct {
	underWay  bool
	notBefore time.Time
}

func (a *attempt) begin(now time.Time) bool {
	if a.underWay || now.Before(a.notBefore) {
		return false
	}
	a.underWay = true
	return true
}

func (a *attempt) end(pause time.Duration) {
	a.underWay = false
	a.notBefore = time.Now().Add(pause)
}
