package peers

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/security"
)

// A connection carries one request at a time. With several to each broker, a
// partition that is slow to replicate holds up only the requests that name it.
const connectionsToOneBroker = 16

// Brokers sends requests to any broker, for callers that must not wait.
//
// In Kafka: InterBrokerSendThread.
type Brokers struct {
	clientID string
	dialer   security.Dialer
	timeout  time.Duration
	ctx      context.Context
	cancel   context.CancelFunc

	mu       sync.Mutex
	idle     map[int32]chan *Connection // by broker id
	underWay sync.WaitGroup
}

// NewBrokers returns a sender that gives each request so long to be answered.
func NewBrokers(nodeID int32, purpose string, timeout time.Duration, dialer security.Dialer) *Brokers {
	ctx, cancel := context.WithCancel(context.Background())
	clientID := fmt.Sprintf("broker-%d-%s", nodeID, purpose)
	return &Brokers{
		clientID: clientID, dialer: dialer, timeout: timeout, ctx: ctx, cancel: cancel, idle: map[int32]chan *Connection{},
	}
}

// Send returns at once, and calls done on a goroutine of its own. After Close it does nothing.
func (b *Brokers) Send(id int32, address string, request kmsg.Request, done func(kmsg.Response, error)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return
	}
	if b.idle[id] == nil {
		b.idle[id] = make(chan *Connection, connectionsToOneBroker)
		for range connectionsToOneBroker {
			b.idle[id] <- NewConnection(b.clientID, b.dialer)
		}
	}
	idle := b.idle[id]
	b.underWay.Go(func() { done(b.request(idle, address, request)) })
}

func (b *Brokers) request(idle chan *Connection, address string, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(b.ctx, b.timeout)
	defer cancel()
	select {
	case connection := <-idle:
		defer func() { idle <- connection }()
		wasOpen := connection.socket != nil
		response, err := connection.Request(ctx, address, request)
		if err != nil && wasOpen && ctx.Err() == nil {
			return connection.Request(ctx, address, request) // the other side may have closed it while it was idle
		}
		return response, err
	case <-ctx.Done():
		return nil, fmt.Errorf("every connection to %s is busy: %w", address, ctx.Err())
	}
}

// Close ends the requests that are under way, and closes the sockets.
func (b *Brokers) Close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.underWay.Wait()
	for _, idle := range b.idle {
		for range len(idle) {
			(<-idle).Close()
		}
	}
}
