package logs

import (
	"maps"
	"slices"
)

// ActiveProducers returns the last batch of each producer that the log remembers,
// in order of producer id.
func (l *Log) ActiveProducers() []ProducerBatch {
	l.mu.Lock()
	defer l.mu.Unlock()
	active := make([]ProducerBatch, 0, len(l.producers))
	for _, id := range slices.Sorted(maps.Keys(l.producers)) {
		last, _ := l.producers.last(id)
		active = append(active, last)
	}
	return active
}
