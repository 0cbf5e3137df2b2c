package threads

import "fmt"

// RequestQueue carries requests from all the network threads to all the handlers.
//
// In Kafka: RequestChannel. Lab 4.
type RequestQueue struct {
	requests chan *Request // a channel is Go's BlockingQueue
	arrival  bell          // idle handlers sleep on this
	measures               // what the metrics read
}

// NewRequestQueue returns a queue with room for queued.max.requests.
func NewRequestQueue(capacity int) *RequestQueue {
	return &RequestQueue{requests: make(chan *Request, capacity)}
}

// Put adds a request. When the queue is full the network thread waits here and
// reads nothing, so TCP slows the clients down until the handlers catch up.
func (q *RequestQueue) Put(request *Request, stop <-chan struct{}) {
	request.clock.queued = now()
	// A select waits for whichever of its cases can go ahead first.
	select {
	case q.requests <- request:
		q.arrival.ring(1)
	case <-stop:
	}
}

// Handlers are the threads that num.io.threads counts. In spite of that name
// they do all the work of every request, whether or not it touches a disk.
//
// In Kafka: KafkaRequestHandlerPool. Lab 4.
type Handlers struct {
	queue   *RequestQueue
	handle  func(*Request)
	threads []*Thread
}

// StartHandlers starts count threads that pass the queue's requests to handle.
// A controller has a queue and handlers of its own, so that a flood of records
// cannot delay an election. They have the same names as a broker's.
func StartHandlers(queue *RequestQueue, count int, handle func(*Request)) *Handlers {
	h := &Handlers{queue: queue, handle: handle}
	for range count {
		h.add()
	}
	return h
}

func (h *Handlers) add() {
	ReserveProcs(1)
	name := fmt.Sprintf("data-plane-kafka-request-handler-%d", len(h.threads))
	thread := h.queue.idleness.Start(name, func(stop <-chan struct{}) { h.run(name, stop) })
	h.threads = append(h.threads, thread)
}

// run is a handler's whole life. It takes the next request as soon as handle
// returns, though the last one may still be waiting in a purgatory.
//
// In Kafka: KafkaRequestHandler.run.
func (h *Handlers) run(name string, stop <-chan struct{}) {
	for {
		request := h.queue.take(stop)
		if request == nil {
			return
		}
		request.clock.handler = name
		handleGuarded(request, h.handle)
		request.clock.handled.Store(int64(now()))
	}
}
