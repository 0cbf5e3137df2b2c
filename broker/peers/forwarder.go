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
	maxErrands      = 1000
	forwardPatience = 10 * time.Second
)

// Forwarder is the thread that asks the controller on a handler's behalf, so
// that no handler waits for another node.
type Forwarder struct {
	errands chan errand
	thread  *threads.Thread
	cancel  context.CancelFunc
}

type errand struct {
	request  kmsg.Request
	deadline time.Time
	done     func(context.Context, kmsg.Response, error)
}

// StartForwarder starts the thread.
func StartForwarder(controller *Controller) *Forwarder {
	ctx, cancel := context.WithCancel(context.Background())
	f := &Forwarder{errands: make(chan errand, maxErrands), cancel: cancel}
	name := fmt.Sprintf("broker-%d-to-controller-forwarding-channel-manager", controller.nodeID)
	f.thread = threads.Start(name, func(stop <-chan struct{}) {
		channel := controller.Channel("forwarding", forwardPatience)
		defer channel.Close()
		for {
			select {
			case next := <-f.errands:
				next.run(ctx, channel)
			case <-stop:
				return
			}
		}
	})
	return f
}

func (e errand) run(ctx context.Context, channel *Channel) {
	ctx, cancel := context.WithDeadline(ctx, e.deadline)
	defer cancel()
	response, err := channel.Request(ctx, e.request)
	if err != nil {
		e.done(ctx, nil, wire.Errorf(kerr.RequestTimedOut,
			"No active controller answered in time (%v). A majority of the quorum must be running.", err))
		return
	}
	e.done(ctx, response, Refusal(response))
}

// Send queues a request and returns at once. done runs on the forwarder's
// thread, with a context that ends with the timeout.
func (f *Forwarder) Send(request kmsg.Request, timeout time.Duration, done func(context.Context, kmsg.Response, error)) {
	select {
	case f.errands <- errand{request, time.Now().Add(timeout), done}:
	default:
		done(context.Background(), nil, wire.Errorf(kerr.RequestTimedOut, "%d requests are already waiting for the controller.", maxErrands))
	}
}

// Close stops the thread. The connections that were waiting are gone by then.
func (f *Forwarder) Close() {
	f.cancel()
	f.thread.Stop()
}
