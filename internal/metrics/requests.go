package metrics

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/threads"
)

// kafkaSpelling turns kmsg's name for an API into Kafka's.
var kafkaSpelling = strings.NewReplacer(
	"SASL", "Sasl", "ID", "Id", "ACL", "Acl", "SCRAM", "Scram", "ISR", "Isr", "AlterPartitionAssignments", "AlterPartitionReassignments")

func errorName(code int16) string {
	switch code {
	case 0:
		return "NONE"
	case kerr.NotLeaderForPartition.Code:
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return kerr.TypedErrorForCode(code).Message
}

// addRequests adds up the queues. A node with both roles has two, and as in Kafka one set of figures.
func (s scrape) addRequests(queues []*threads.RequestQueue) {
	sent, failed := map[[2]string]int64{}, map[[2]string]int64{}
	totals, latest := map[string]int64{}, map[string][]threads.Times{}
	waiting := 0
	for _, queue := range queues {
		for name, counted := range queue.Metrics() {
			api := kafkaSpelling.Replace(name)
			latest[api] = append(latest[api], counted.Latest...)
			for version, count := range counted.ByVersion {
				sent[[2]string{api, strconv.Itoa(int(version))}] += count
				totals[api] += count
			}
		}
		for _, counted := range queue.Errors() {
			failed[[2]string{kafkaSpelling.Replace(kmsg.NameForKey(counted.Key)), errorName(counted.Code)}] += counted.Count
		}
		depth, _ := queue.Depth()
		waiting += depth
	}

	s.add(requestQueueSize, float64(waiting))
	for labels, count := range sent {
		s.add(requests, float64(count), labels[0], labels[1])
	}
	for labels, count := range failed {
		s.add(requestErrors, float64(count), labels[0], labels[1])
	}
	for api, times := range latest {
		for part, of := range timeParts {
			s.add(part.count, float64(totals[api]), api)
			s.addPercentiles(part.percentiles, api, times, of)
		}
	}
}

var timeParts = map[requestTime]func(threads.Times) time.Duration{
	totalTime:  func(t threads.Times) time.Duration { return t.Queue + t.Handler + t.Purgatory + t.Send },
	queueTime:  func(t threads.Times) time.Duration { return t.Queue },
	localTime:  func(t threads.Times) time.Duration { return t.Handler },
	remoteTime: func(t threads.Times) time.Duration { return t.Purgatory },
	sendTime:   func(t threads.Times) time.Duration { return t.Send },
}

// quantiles are Kafka's, spelled as the exporter's rules leave them.
var quantiles = map[string]float64{"0.50": 0.5, "0.75": 0.75, "0.95": 0.95, "0.98": 0.98, "0.99": 0.99, "0.999": 0.999}

func (s scrape) addPercentiles(m *Metric, api string, times []threads.Times, of func(threads.Times) time.Duration) {
	sorted := make([]time.Duration, len(times))
	for i, each := range times {
		sorted[i] = of(each)
	}
	slices.Sort(sorted)
	for label, quantile := range quantiles {
		rank := int(math.Ceil(quantile * float64(len(sorted))))
		s.add(m, float64(sorted[rank-1].Microseconds())/1000, api, label)
	}
}

// poolSample is a pool's time at one scrape.
type poolSample struct {
	threads.PoolTime
	at time.Time
}

func (p *poolSample) include(more threads.PoolTime) {
	p.Alive += more.Alive
	p.Idle += more.Idle
}

// idleShareSince is bounded because the two times are not read at the same instant.
func (p poolSample) idleShareSince(earlier poolSample) float64 {
	alive := max(p.Alive-earlier.Alive, time.Microsecond)
	return min(max(float64(p.Idle-earlier.Idle)/float64(alive), 0), 1)
}

// poolHistory adds up the idle time of a pool's average thread. It goes from scrape to
// scrape, since the number of threads may change.
type poolHistory struct {
	last        poolSample
	nanoseconds float64
}

func (h *poolHistory) advance(now poolSample) {
	h.nanoseconds += math.Round(now.idleShareSince(h.last) * float64(now.at.Sub(h.last.at)))
	h.last = now
}

// networkWindow is the shortest time over which the network threads' idle share is given.
const networkWindow = 30 * time.Second

func (c *collector) addThreads(s scrape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()

	all := poolSample{at: now}
	for i, queue := range c.node.Queues() {
		pool := brokerHandlers
		if i == 0 && c.node.IsVoter() { // a voter starts before the broker in the same process
			pool = controllerHandlers
		}
		spent := queue.HandlerTime()
		c.addHandlers(s, pool, poolSample{PoolTime: spent, at: now})
		all.include(spent)
	}
	c.addHandlers(s, allHandlers, all)

	network, posted := poolSample{at: now}, 0
	for _, listener := range c.node.Listeners() {
		counted := listener.Metrics()
		network.include(counted.Time)
		posted += counted.Posted
	}
	if network.Alive == 0 {
		return // every listener has TLS, and so no network threads
	}
	s.add(responseQueueSize, float64(posted))
	s.add(networkIdle, network.idleShareSince(c.slideNetworkWindow(network)))
}

func (c *collector) addHandlers(s scrape, pool handlerPool, now poolSample) {
	if c.pools[pool] == nil {
		c.pools[pool] = &poolHistory{last: poolSample{at: c.started}}
	}
	c.pools[pool].advance(now)
	s.add(pool.nanoseconds, c.pools[pool].nanoseconds)
	s.add(pool.mean, now.idleShareSince(poolSample{}))
}

// slideNetworkWindow returns where the window begins. It keeps two samples at most.
func (c *collector) slideNetworkWindow(now poolSample) poolSample {
	newest := c.network[len(c.network)-1]
	if now.at.Sub(newest.at) >= networkWindow {
		c.network = []poolSample{newest, now}
	}
	return c.network[0]
}
