package peers

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const (
	maxQueued      = 1000
	forwardTimeout = 10 * time.Second
)

// Forwarder is the thread that asks the controller on a handler's behalf, so
// that no handler waits for another node.
type Forwarder struct {
	queue  chan queuedRequest
	thread *threads.Thread
	cancel context.CancelFunc
}

type queuedRequest struct {
	request  kmsg.Request
	deadline time.Time
	done     func(context.Context, kmsg.Response, error)
}

// StartForwarder starts the thread.
func StartForwarder(controller *Controller) *Forwarder {
	ctx, cancel := context.WithCancel(context.Background())
	f := &Forwarder{queue: make(chan queuedRequest, maxQueued), cancel: cancel}
	name := fmt.Sprintf("broker-%d-to-controller-forwarding-channel-manager", controller.nodeID)
	f.thread = threads.Start(name, func(stop <-chan struct{}) {
		channel := controller.Channel("forwarding", forwardTimeout)
		defer channel.Close()
		for {
			select {
			case next := <-f.queue:
				next.run(ctx, channel)
			case <-stop:
				return
			}
		}
	})
	return f
}

func (q queuedRequest) run(ctx context.Context, channel *Channel) {
	ctx, cancel := context.WithDeadline(ctx, q.deadline)
	defer cancel()
	response, err := channel.Request(ctx, q.request)
	if err != nil {
		q.done(ctx, nil, wire.Errorf(kerr.RequestTimedOut,
			"No active controller answered in time (%v). A majority of the quorum must be running.", err))
		return
	}
	q.done(ctx, response, Refusal(response))
}

// Send queues a request and returns at once. done runs on the forwarder's
// thread, with a context that ends with the timeout.
func (f *Forwarder) Send(request kmsg.Request, timeout time.Duration, done func(context.Context, kmsg.Response, error)) {
	select {
	case f.queue <- queuedRequest{request, time.Now().Add(timeout), done}:
	default:
		done(context.Background(), nil, wire.Errorf(kerr.RequestTimedOut, "%d requests are already waiting for the controller.", maxQueued))
	}
}

// Close stops the thread. The connections that were waiting are gone by then.
func (f *Forwarder) Close() {
	f.cancel()
	f.thread.Stop()
}
