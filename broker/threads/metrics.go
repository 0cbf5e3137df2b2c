package threads

import (
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka counts every Fetch twice: under its API, and under one of these.
const (
	FetchConsumer = "FetchConsumer"
	FetchFollower = "FetchFollower"
)

// RequestMetrics is the finished requests of one API.
//
// In Kafka: RequestMetrics. Lab 21.
type RequestMetrics struct {
	ByVersion map[int16]int64 // how many there have been
	Latest    []Times         // of at most rememberedTimings of them, in no order

	next int // the place in Latest that is overwritten next
}

// Times is the parts of one request's time: see Timing.
type Times struct {
	Queue, Handler, Purgatory, Send time.Duration
}

// CountAlsoAs names a second kind of request to count this one under. It must be
// called before the request ends.
func (r *Request) CountAlsoAs(name string) { r.clock.alsoAs = name }

// countRequest needs t.mu. It allocates only for the first request of its kind.
func (t *timings) countRequest(name string, version int16, timing Timing) {
	if t.byName == nil {
		t.byName = map[string]*RequestMetrics{}
	}
	metrics := t.byName[name]
	if metrics == nil {
		metrics = &RequestMetrics{ByVersion: map[int16]int64{}, Latest: make([]Times, 0, rememberedTimings)}
		t.byName[name] = metrics
	}
	metrics.ByVersion[version]++

	times := Times{Queue: timing.Queue, Handler: timing.Handler, Purgatory: timing.Purgatory, Send: timing.Send}
	if len(metrics.Latest) < rememberedTimings {
		metrics.Latest = append(metrics.Latest, times)
		return
	}
	metrics.Latest[metrics.next] = times
	metrics.next = (metrics.next + 1) % rememberedTimings
}

// countFinished needs t.mu.
func (t *timings) countFinished(request *Request, timing Timing) {
	// An ApiVersions of any version gets a response, and each would be one more counter.
	if request.Version < 0 || request.Version > newestVersions[request.Key] {
		return
	}
	t.countRequest(timing.API, request.Version, timing)
	if request.clock.alsoAs != "" {
		t.countRequest(request.clock.alsoAs, request.Version, timing)
	}
}

var newestVersions = findNewestVersions()

func findNewestVersions() map[int16]int16 {
	newest := map[int16]int16{}
	for key := range int16(kmsg.MaxKey + 1) {
		request := kmsg.RequestForKey(key)
		if request != nil {
			newest[key] = request.MaxVersion()
		}
	}
	return newest
}

// Metrics returns a copy of the counts, by the name of the API.
func (q *RequestQueue) Metrics() map[string]RequestMetrics {
	q.timings.mu.Lock()
	defer q.timings.mu.Unlock()
	copied := map[string]RequestMetrics{}
	for name, metrics := range q.timings.byName {
		copied[name] = RequestMetrics{ByVersion: maps.Clone(metrics.ByVersion), Latest: slices.Clone(metrics.Latest)}
	}
	return copied
}

// HandlerTime says how long the queue's handlers have lived, and waited for a request.
func (q *RequestQueue) HandlerTime() PoolTime { return q.idleness.Read() }
