package consoleproducer

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// attempts counts the Produce requests that really went out to each broker.
// Only those use up retries in Java.
type attempts struct {
	mu       sync.Mutex
	byBroker map[int32]int
}

func (a *attempts) reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byBroker = map[int32]int{}
}

func (a *attempts) OnBrokerWrite(broker kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if key == kmsg.Produce.Int16() {
		a.byBroker[broker.NodeID]++
	}
}

func (a *attempts) most() (count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, sent := range a.byBroker {
		count = max(count, sent)
	}
	return count
}
