package threads

// Resize starts or ends handlers until there are that many. One that is to end finishes
// its request first. Only one thread at a time may call Resize or Stop.
//
// In Kafka: KafkaRequestHandlerPool.resizeThreadPool. Lab 4.
func (h *Handlers) Resize(count int) {
	for len(h.threads) < count {
		h.add()
	}
	leaving := h.threads[count:]
	if len(leaving) == 0 {
		return
	}
	for _, thread := range leaving {
		thread.askToStop()
	}
	h.queue.arrival.ring(len(h.threads)) // a ring cannot choose its sleeper
	for _, thread := range leaving {
		thread.Stop()
	}
	ReserveProcs(-len(leaving))
	h.threads = h.threads[:count]
	h.queue.arrival.ring(count) // one that has left may have taken the ring for a request, and not the request
}

// Resize starts or ends threads until there are that many. One that is to end finishes
// its task first. Only one thread at a time may call Resize or Stop.
//
// In Kafka: KafkaScheduler.resizeThreadPool.
func (s *Scheduler) Resize(count int) {
	if count == len(s.threads) {
		return
	}
	s.mu.Lock()
	s.size = count
	s.changed.Broadcast()
	s.mu.Unlock()

	ReserveProcs(count - len(s.threads))
	for len(s.threads) < count {
		s.add()
	}
	for _, thread := range s.threads[count:] {
		thread.Stop()
	}
	s.threads = s.threads[:count]
}
