package apis

import (
	"bytes"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/control"
	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/quorum"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// A request's own timeout is used if it lies between these.
const (
	shortestForward = 2 * time.Second
	longestForward  = 30 * time.Second
)

// Forwarder has the active controller answer an admin request. Clients may send one
// to any broker, and never learn where the controller is (KIP-590).
//
// In Kafka: ForwardingManager. Lab 15.
type Forwarder struct {
	NodeID  int32
	Channel *peers.Forwarder
	// Await waits until this broker has an image that satisfies reached.
	Await func(ctx context.Context, reached func(*metadata.Image) bool) error

	poolSizes config.PoolSizes // the controller judges a change to one by these
}

// table is the forwarded APIs as a broker serves them.
func (f *Forwarder) table(cfg *config.Broker) []API {
	f.poolSizes = cfg.PoolSizes()
	table := failingTable(cfg, nil)
	for i := range table {
		table[i].relayed = true
		table[i].handle = func(r *threads.Request, request kmsg.Request) {
			f.forward(r.Session, request, func(response kmsg.Response, err error) {
				if err != nil {
					failingTable(cfg, err)[i].handle(r, request)
					return
				}
				r.Reply(response)
			})
		}
	}
	return table
}

// failingTable answers when no controller does. Only an API's own handler knows
// where errors go in its response, so those run, and their every decision fails.
func failingTable(cfg *config.Broker, err error) []API {
	decide := func(_ func(*controller.Decision), done func(error)) { done(err) }
	table := changesTable(&control.Admin{Config: cfg, Decide: decide})
	if cfg.ZooKeeperConnect != "" {
		return table
	}
	describe := func() (quorum.Status, *metadata.Image, error) { return quorum.Status{}, nil, err }
	return append(table, quorumTable(&control.Quorum{Config: cfg, Describe: describe})...)
}

// forward sends a request in an Envelope. It calls done once this broker has
// applied the change, so a client that creates a topic here finds it here.
// The controller authorizes it for client, or for this broker if that is nil.
func (f *Forwarder) forward(client *security.Session, request kmsg.Request, done func(kmsg.Response, error)) {
	timeout := longestForward
	if timed, has := request.(kmsg.TimeoutRequest); has {
		timeout = min(max(fields.Milliseconds(timed.Timeout()), shortestForward), longestForward)
	}
	frame := kmsg.NewRequestFormatter().AppendRequest(nil, request, 0)
	wrapped := &kmsg.EnvelopeRequest{RequestData: frame[4:]}
	if client != nil {
		wrapped.RequestPrincipal = (&kmsg.DefaultPrincipalData{Type: "User", Name: client.User()}).AppendTo(nil)
		wrapped.ClientHostAddress = client.Host().AsSlice()
	}
	wire.SetTag(&wrapped.UnknownTags, wire.RequestIDTag, metadata.NewUUID())
	wire.SetTag(&wrapped.UnknownTags, wire.ForwarderTag, f.NodeID)
	wire.SetTag(&wrapped.UnknownTags, wire.PoolSizesTag, f.poolSizes)
	f.Channel.Send(wrapped, timeout, func(ctx context.Context, reply kmsg.Response, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		envelope := reply.(*kmsg.EnvelopeResponse)
		version := wire.Tag[int64](&envelope.UnknownTags, wire.VersionTag)
		_ = f.Await(ctx, func(image *metadata.Image) bool { return image.Version >= version }) // done even if we lag
		response := request.ResponseKind()
		done(response, response.ReadFrom(bytes.Clone(envelope.ResponseData)))
	})
}
