package threads

// take waits for the next request. It returns nil when it is time to stop.
func (q *RequestQueue) take(stop <-chan struct{}) *Request {
	for {
		seen := q.arrival.rings.Load() // before looking, so that no ring is missed
		select {
		case request := <-q.requests:
			request.clock.dequeued = now()
			request.clock.errors = &q.errors
			return request
		case <-stop:
			return nil
		default:
			q.idleness.Begin()
			q.arrival.sleep(seen)
			q.idleness.End()
		}
	}
}

// Stop waits for the requests that are being handled, and ends the threads.
func (h *Handlers) Stop() { h.Resize(0) }
