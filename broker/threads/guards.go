package threads

import (
	"errors"
	"runtime/debug"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

// handleGuarded keeps a bug that one request runs into from ending everyone's broker.
func handleGuarded(request *Request, handle func(*Request)) {
	defer func() {
		if cause := recover(); cause != nil {
			events.Network.Error("handler-panicked", "The handler of a {api} request from {client} panicked: {cause}, at {stack}",
				"api", kmsg.NameForKey(request.Key), "client", request.Client, "cause", cause, "stack", string(debug.Stack())).Log()
			request.Disconnect(errors.New("its handler panicked"))
		}
	}()
	handle(request)
}

// settleBudget turns a response that there is no memory for into a disconnection.
func (r *Request) settleBudget(outcome Outcome) Outcome {
	// Produce is the only request that is both large and frequent, and nothing
	// points into its body once the records are in the log.
	reuseFrame := r.Key == kmsg.Produce.Int16() && !outcome.Disconnect
	if err := r.Budget.Exchange(outcome.Response, reuseFrame); err != nil {
		outcome.Response.Release() // now, because the network thread may be far behind
		return Outcome{Disconnect: true, Cause: err}
	}
	return outcome
}
