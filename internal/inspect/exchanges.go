package inspect

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sys/unix"

	"glassbroker/broker"
	"glassbroker/broker/config"
	"glassbroker/broker/listeners"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

const (
	// rememberedExchanges is how many are kept of each class.
	rememberedExchanges = 1024
	// tapLapse is how long requests go on being read after the last question about them.
	tapLapse = time.Minute
)

// Traffic is what a node's clients have asked of it.
type Traffic struct {
	Done    []Exchange `json:"done"`    // in the order of their answers
	Waiting []Exchange `json:"waiting"` // parked requests, apart from fetches
	// Missed counts the exchanges that were forgotten before anyone asked.
	Missed    int64            `json:"missed"`
	Connected []netip.AddrPort `json:"connected"`
}

// class keeps frequent requests from pushing rare ones out of memory.
type class int

const (
	rare class = iota
	frequent
	betweenNodes
	classes
)

// tap reads requests and their responses, for as long as somebody asks about them.
type tap struct {
	on atomic.Bool

	mu      sync.Mutex
	lapse   *time.Timer
	count   int64 // of clients' exchanges; those between nodes have no number
	done    [classes][]*Exchange
	waiting map[*Exchange]bool
}

// turnOn also puts off the moment at which the tap turns itself off.
func (t *tap) turnOn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lapse == nil {
		t.waiting = map[*Exchange]bool{}
		t.lapse = time.AfterFunc(tapLapse, func() { t.on.Store(false) })
	}
	t.lapse.Reset(tapLapse)
	t.on.Store(true)
}

var nodeClientID = regexp.MustCompile(`^broker-\d+-`)

func isBetweenNodes(settings *config.Broker, listener, clientID string) bool {
	forNodes := listener == settings.InterBrokerListener || slices.Contains(settings.ControllerListeners, listener)
	return forNodes && nodeClientID.MatchString(clientID)
}

// look runs before a request's handler. It leaves the request as it is, and puts
// itself in the way of the outcome.
func (t *tap) look(node *broker.Node, request *threads.Request) {
	if !t.on.Load() {
		return
	}
	image := &metadata.Image{}
	if node.Broker() != nil {
		image = node.Broker().Image()
	}
	asked := readRequest(image, request)
	asked.BetweenNodes = isBetweenNodes(node.Config(), request.Listener, request.ClientID)
	if !asked.BetweenNodes && request.Key != kmsg.Fetch.Int16() {
		t.mu.Lock()
		t.waiting[asked] = true
		t.mu.Unlock()
	}
	header, handBack := request.Header, request.Return
	request.Return = func(outcome threads.Outcome) {
		t.finish(asked, asked.answered(image, header, outcome))
		handBack(outcome)
	}
}

func (t *tap) finish(asked, answered *Exchange) {
	kind := rare
	switch {
	case answered.BetweenNodes:
		kind = betweenNodes
	case answered.Routine():
		kind = frequent
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.waiting, asked)
	if kind != betweenNodes {
		t.count++
		answered.Sequence = t.count
	}
	kept := t.done[kind]
	t.done[kind] = append(kept[max(0, len(kept)-rememberedExchanges+1):], answered)
}

// after returns the clients' exchanges that follow a sequence number.
func (t *tap) after(sequence int64) (traffic Traffic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, exchange := range slices.Concat(t.done[rare], t.done[frequent]) {
		if exchange.Sequence > sequence {
			traffic.Done = append(traffic.Done, *exchange)
		}
	}
	slices.SortFunc(traffic.Done, func(a, b Exchange) int { return cmp.Compare(a.Sequence, b.Sequence) })
	traffic.Missed = max(0, t.count-sequence-int64(len(traffic.Done)))
	for exchange := range maps.Keys(t.waiting) {
		traffic.Waiting = append(traffic.Waiting, *exchange)
	}
	return traffic
}

// find returns the exchange that each timing is of, or nil where it is not remembered.
func (t *tap) find(timings []threads.Timing) []*Exchange {
	type key struct {
		client        netip.AddrPort
		correlationID int32
	}
	known := map[key]*Exchange{}
	t.mu.Lock()
	for _, exchange := range slices.Concat(t.done[:]...) {
		known[key{exchange.Client, exchange.CorrelationID}] = exchange
	}
	t.mu.Unlock()
	found := make([]*Exchange, len(timings))
	for i, timing := range timings {
		found[i] = known[key{timing.Client, timing.CorrelationID}]
	}
	return found
}

// traffic lists the connections first. So a client that has hung up has its last
// request among the exchanges.
func (s *Server) traffic(after int64) Traffic {
	s.tap.turnOn()
	connected := connectedClients(s.node.Load())
	traffic := s.tap.after(after)
	traffic.Connected = connected
	return traffic
}

func connectedClients(node *broker.Node) (clients []netip.AddrPort) {
	if node == nil {
		return nil
	}
	for _, listener := range node.Listeners() {
		for _, socket := range listener.Sockets() {
			if remote, err := unix.Getpeername(socket.Descriptor); err == nil {
				clients = append(clients, listeners.AddressOf(remote))
			}
		}
	}
	return clients
}

// Latest is the last request of one API from one client id.
type Latest struct {
	threads.Timing
	BetweenNodes bool      `json:"betweenNodes"`
	Exchange     *Exchange `json:"exchange,omitempty"` // nil if nobody was watching then
}

func (s *Server) latest() (all []Latest) {
	s.tap.turnOn()
	newest := map[[2]string]threads.Timing{}
	for _, queue := range s.describeQueues() {
		for _, timing := range queue.Recent {
			key := [2]string{timing.API, timing.ClientID}
			if timing.Received.After(newest[key].Received) {
				newest[key] = timing
			}
		}
	}
	timings := slices.Collect(maps.Values(newest))
	for i, exchange := range s.tap.find(timings) {
		timing := timings[i]
		all = append(all, Latest{timing, isBetweenNodes(s.node.Load().Config(), timing.Listener, timing.ClientID), exchange})
	}
	return all
}
