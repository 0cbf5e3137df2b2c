package events

import "sync"

// Clients choose the subjects, so the memory of them must be bounded.
const maxSubjects = 1024

// Once logs a piece of advice the first time only. A client with a wrong
// setting retries many times a second, and would bury the one useful line.
// The zero value is ready to use.
type Once struct {
	mu   sync.Mutex
	said map[[2]string]bool
}

// Log logs the event unless one of its kind was logged about this subject.
func (o *Once) Log(subject string, event Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := [2]string{event.Kind, subject}
	if o.said[key] {
		return
	}
	if o.said == nil || len(o.said) >= maxSubjects {
		o.said = map[[2]string]bool{}
	}
	o.said[key] = true
	event.Log()
}
