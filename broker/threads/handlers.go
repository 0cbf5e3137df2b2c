package threads

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

// Handlers are the threads that num.io.threads counts. In spite of that name
// they do all the work of every request, whether or not it touches a disk.
//
// In Kafka: KafkaRequestHandlerPool. Lab 4.
type Handlers struct {
	queue   *RequestQueue
	threads []*Thread
}

// StartHandlers starts count threads that pass the queue's requests to handle.
// A controller has a queue and handlers of its own, so that a flood of records
// cannot delay an election. They have the same names as a broker's.
func StartHandlers(queue *RequestQueue, count int, handle func(*Request)) *Handlers {
	ReserveProcs(count)
	handlers := &Handlers{queue: queue}
	for i := range count {
		name := fmt.Sprintf("data-plane-kafka-request-handler-%d", i)
		handlers.threads = append(handlers.threads, Start(name, func(stop <-chan struct{}) {
			for request := queue.take(stop); request != nil; request = queue.take(stop) {
				request.clock.handler = name
				handleOne(request, handle)
				request.clock.handled.Store(int64(now()))
			}
		}))
	}
	return handlers
}

// handleOne keeps a bug that one request runs into from ending everyone's broker.
func handleOne(request *Request, handle func(*Request)) {
	defer func() {
		if cause := recover(); cause != nil {
			events.Network.Error("handler-panicked", "The handler of a {api} request from {client} panicked: {cause}, at {stack}",
				"api", kmsg.NameForKey(request.Key), "client", request.Client, "cause", cause, "stack", string(debug.Stack())).Log()
			request.Disconnect(errors.New("its handler panicked"))
		}
	}()
	handle(request)
}

// Stop waits for the requests that are being handled, and ends the threads.
func (h *Handlers) Stop() {
	for _, thread := range h.threads {
		thread.askToStop()
	}
	h.queue.arrival.ring(len(h.threads))
	for _, thread := range h.threads {
		thread.Stop()
	}
	ReserveProcs(-len(h.threads))
	h.threads = nil
}
