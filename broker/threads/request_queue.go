package threads

// RequestQueue carries requests from all the network threads to all the handlers.
//
// In Kafka: RequestChannel. Lab 4.
type RequestQueue struct {
	requests chan *Request
	arrival  bell
	timings  timings
}

// NewRequestQueue returns a queue with room for queued.max.requests.
func NewRequestQueue(capacity int) *RequestQueue {
	return &RequestQueue{requests: make(chan *Request, capacity)}
}

// Put adds a request. When the queue is full the network thread waits here and
// reads nothing, so TCP slows the clients down until the handlers catch up.
func (q *RequestQueue) Put(request *Request, stop <-chan struct{}) {
	request.clock.queued = now()
	select {
	case q.requests <- request:
		q.arrival.ring(1)
	case <-stop:
	}
}

// take waits for the next request. It returns nil when it is time to stop.
func (q *RequestQueue) take(stop <-chan struct{}) *Request {
	for {
		seen := q.arrival.rings.Load() // before looking, so that no ring is missed
		select {
		case request := <-q.requests:
			request.clock.dequeued = now()
			return request
		case <-stop:
			return nil
		default:
			q.arrival.sleep(seen)
		}
	}
}

// Depth is how many requests are waiting for a handler, and how many may.
func (q *RequestQueue) Depth() (waiting, capacity int) { return len(q.requests), cap(q.requests) }
