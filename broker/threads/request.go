package threads

import (
	"net/netip"
	"sync/atomic"
	"time"

	"glassbroker/broker/wire"
)

// Request is one request on its way from a network thread to a handler and back.
//
// It ends with Respond, RespondWithNothing or Disconnect. Any goroutine may call
// them, none of them blocks, and only the first call counts.
//
// In Kafka: RequestChannel.Request.
type Request struct {
	wire.Header
	// Body is the handler's to keep, except for a Produce: that memory is used
	// again as soon as the request is answered.
	Body     []byte
	Listener string // the name of the listener that it came through
	Client   netip.AddrPort

	// Return takes the outcome back to the network thread that read the request.
	Return func(Outcome)
	// Reserve claims memory for serving the request, until it ends.
	Reserve func(bytes int) error

	throttle         time.Duration
	ended, abandoned atomic.Bool
	giveUp           atomic.Pointer[func()]
	clock            stopwatch
}

// Outcome is what the network thread is to do with the request's connection.
type Outcome struct {
	Response   *wire.Frame   // send this, unless it is nil,
	Throttle   time.Duration // and wait this long before reading again;
	Disconnect bool          // or else close the connection,
	Cause      error         // for this reason.
}

// Respond sends the response.
func (r *Request) Respond(response *wire.Frame) {
	r.end(Outcome{Response: response, Throttle: r.throttle})
}

// RespondWithNothing ends a request that expects no answer: a Produce with acks=0.
func (r *Request) RespondWithNothing() { r.Respond(nil) }

// Disconnect closes the request's connection. It is the only way to refuse
// a request when there is no response to put an error code in.
func (r *Request) Disconnect(cause error) { r.end(Outcome{Disconnect: true, Cause: cause}) }

// Throttle, called before responding, makes the connection wait that long for
// its next request to be read. A client that ignores the throttle time in its
// response is slowed down all the same (KIP-219).
func (r *Request) Throttle(pause time.Duration) { r.throttle = pause }

// IfAbandoned says how to stop waiting if the client goes away. A client chooses
// how long its request may wait, and can ask for 24 days. giveUp must not block,
// and may be called twice, or after the request has ended.
func (r *Request) IfAbandoned(giveUp func()) {
	r.giveUp.Store(&giveUp)
	if r.abandoned.Load() {
		giveUp()
	}
}

// IsParked reports whether the request waits in a way that can be given up.
func (r *Request) IsParked() bool { return r.giveUp.Load() != nil }

// Abandon says that the request's connection is closed.
func (r *Request) Abandon() {
	r.abandoned.Store(true)
	if giveUp := r.giveUp.Load(); giveUp != nil {
		(*giveUp)()
	}
}

func (r *Request) end(outcome Outcome) {
	if r.ended.Swap(true) {
		outcome.Response.Release()
		return
	}
	r.clock.answered = now()
	r.Return(outcome)
}
