package threads

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const rememberedTimings = 1024

// Timing says where one request spent its time.
//
// In Kafka: the RequestQueueTimeMs, LocalTimeMs, RemoteTimeMs and
// ResponseSendTimeMs metrics, and the kafka.request.logger log. Lab 4.
type Timing struct {
	Received      time.Time `json:"received"`
	API           string    `json:"api"`
	ClientID      string    `json:"clientId"`
	Listener      string    `json:"listener"`
	NetworkThread string    `json:"networkThread"`
	HandlerThread string    `json:"handlerThread"`

	// These two tell the request from every other.
	Client        netip.AddrPort `json:"client"`
	CorrelationID int32          `json:"correlationId"`

	Queue     time.Duration `json:"queue"`     // waiting for a free handler
	Handler   time.Duration `json:"handler"`   // being worked on
	Purgatory time.Duration `json:"purgatory"` // waiting for something else, on no thread
	Send      time.Duration `json:"send"`      // from the answer until the socket took its last byte
}

// measures is what a queue keeps about its requests and its handlers.
type measures struct {
	timings  timings
	errors   errorCounts
	idleness Idleness
}

// stopwatch holds the moments at which a request changed hands, and where it is counted.
type stopwatch struct {
	handler                    string
	queued, dequeued, answered time.Duration
	// The handler may return before or after the answer is on its way.
	handled atomic.Int64

	errors *errorCounts
	alsoAs string
}

var processStart = time.Now()

func now() time.Duration { return time.Since(processStart) }

// timings is a ring of the latest ones, so that keeping one allocates nothing.
type timings struct {
	mu    sync.Mutex
	ring  [rememberedTimings]Timing
	count int

	byName map[string]*RequestMetrics
}

// Sent notes that the network thread has finished with the request.
func (q *RequestQueue) Sent(request *Request, networkThread string) {
	clock, sent := &request.clock, now()
	handled := time.Duration(clock.handled.Load())
	if handled == 0 || handled > clock.answered {
		handled = clock.answered // the handler answered by itself
	}
	timing := Timing{
		Received: time.Now().Add(clock.queued - sent), API: kmsg.NameForKey(request.Key),
		ClientID: request.ClientID, Listener: request.Listener, Client: request.Client, CorrelationID: request.CorrelationID,
		NetworkThread: networkThread, HandlerThread: clock.handler,
		Queue: clock.dequeued - clock.queued, Handler: handled - clock.dequeued,
		Purgatory: clock.answered - handled, Send: sent - clock.answered,
	}
	q.timings.mu.Lock()
	defer q.timings.mu.Unlock()
	q.timings.ring[q.timings.count%rememberedTimings] = timing
	q.timings.count++
	q.timings.countFinished(request, timing)
}

// Recent returns the latest requests to have finished, oldest first.
func (q *RequestQueue) Recent() []Timing {
	q.timings.mu.Lock()
	defer q.timings.mu.Unlock()
	next := q.timings.count % rememberedTimings
	all := slices.Concat(q.timings.ring[next:], q.timings.ring[:next])
	return all[max(0, rememberedTimings-q.timings.count):]
}

// Depth is how many requests are waiting for a handler, and how many may.
func (q *RequestQueue) Depth() (waiting, capacity int) { return len(q.requests), cap(q.requests) }
