package threads

import (
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/budget"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// Request is one request on its way from a network thread to a handler and back.
//
// It ends with Reply, Respond or Disconnect. Any thread may call them, none of them
// blocks, and only the first call counts.
//
// In Kafka: RequestChannel.Request.
type Request struct {
	// A field with no name of its own is embedded: r.Key means r.Header.Key.
	wire.Header
	// Body is still encoded. The body of a Produce is used again for another
	// request as soon as this one has ended.
	Body     []byte
	Listener string // the name of the listener that it came through
	Client   netip.AddrPort
	Session  *security.Session // who sent it, for lab 20
	// Return takes the outcome back to the network thread that read the request.
	Return func(Outcome)
	// Budget is the memory that the request may use, and its limits.
	Budget *budget.Budget
	// Throttle, if set before responding, is a pause before the connection's next
	// request is read. A client that ignores its quota is slowed down all the same.
	Throttle time.Duration

	ended       atomic.Bool
	clock       stopwatch
	abandonment // IfAbandoned: what to do if the client disconnects while the request is parked
}

// Outcome is what the network thread is to do with the request's connection.
type Outcome struct {
	Response   *wire.Frame   // send this, unless it is nil,
	Throttle   time.Duration // and wait this long before reading again;
	Disconnect bool          // or else close the connection,
	Cause      error         // for this reason.
}

// Decode turns the body into a typed request. It is wire.Decode, within the budget.
func (r *Request) Decode() (kmsg.Request, error) { return r.Budget.Decode(r.Header, r.Body) }

// Reply encodes a response and sends it.
func (r *Request) Reply(response kmsg.Response) {
	r.CountErrors(response)
	r.Respond(wire.Encode(r.Header, response))
}

// Respond sends a response that is encoded already. With nil it sends nothing, and
// only lets the connection go on: a Produce with acks=0 expects no response.
func (r *Request) Respond(response *wire.Frame) {
	r.end(Outcome{Response: response, Throttle: r.Throttle})
}

// Disconnect closes the request's connection. It is the only way to refuse
// a request when there is no response to put an error code in.
func (r *Request) Disconnect(cause error) { r.end(Outcome{Disconnect: true, Cause: cause}) }

func (r *Request) end(outcome Outcome) {
	alreadyEnded := r.ended.Swap(true)
	if alreadyEnded {
		outcome.Response.Release()
		return
	}
	r.clock.answered = now()
	r.Return(r.settleBudget(outcome))
}
