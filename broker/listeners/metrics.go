package listeners

import "glassbroker/broker/threads"

// Metrics is how busy a listener's network threads are.
//
// In Kafka: the metrics of SocketServer and RequestChannel. Lab 21.
type Metrics struct {
	Time threads.PoolTime
	// Posted is what waits in their mailboxes: responses, and now and then a new connection.
	Posted int
}

// Metrics may be called from any thread.
func (l *Listener) Metrics() Metrics {
	l.mu.Lock()
	defer l.mu.Unlock()
	metrics := Metrics{Time: l.idleness.Read()}
	for _, thread := range l.network {
		metrics.Posted += thread.countPosted()
	}
	return metrics
}

func (l *loop) countPosted() int {
	l.mailMu.Lock()
	defer l.mailMu.Unlock()
	return len(l.mailbox)
}
