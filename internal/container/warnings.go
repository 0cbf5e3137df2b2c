package container

import (
	"context"
	"encoding/binary"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

// A correct set-up logs no warning. This file takes back the two kinds that a node
// gives only because it does not know that it is in a container.

// boilerplate is what the example files of the other images set for features and
// tuning that this broker lacks. No record is less safe without them.
var boilerplate = regexp.MustCompile(`^((share\.coordinator|confluent)\..*|` +
	`metric\.reporters|num\.recovery\.threads\.per\.data\.dir|socket\.(send|receive)\.buffer\.bytes)$`)

// Review lowers a warning about such a setting to a plain note.
func (p *Plan) Review(warning events.Event) events.Event {
	ignored := warning.Kind == "setting-unused" || warning.Kind == "setting-of-confluent"
	if p.inside && ignored && boilerplate.MatchString(factsIn(slog.Group("", warning.Facts...))["setting"]) {
		warning.Level = slog.LevelInfo
	}
	return warning
}

// Handler stands before the node's log. A client on the host arrives through a
// published port, and so from the container's gateway. The node takes it for a
// stranger who cannot use localhost, when all that it needs is the right -p.
func (p *Plan) Handler(log slog.Handler, cfg *config.Broker) slog.Handler {
	if !p.gateway.IsValid() {
		return log
	}
	return &gatewayHandler{Handler: log, gateway: p.gateway, cfg: cfg}
}

type gatewayHandler struct {
	slog.Handler
	gateway netip.Addr
	cfg     *config.Broker
	said    events.Once
}

func (h *gatewayHandler) Handle(ctx context.Context, record slog.Record) error {
	var kind string
	var facts map[string]string
	for attribute := range record.Attrs {
		if attribute.Key == "kind" {
			kind = attribute.Value.String()
		}
		if attribute.Key == "facts" && kind == "address-may-be-unreachable" {
			facts = factsIn(attribute)
		}
	}
	if facts["client"] != h.gateway.String() {
		return h.Handler.Handle(ctx, record)
	}
	h.explainPublishing(facts["listener"], facts["address"])
	return nil
}

func (h *gatewayHandler) explainPublishing(listener, address string) {
	_, published, _ := net.SplitHostPort(address) // the node has checked it
	for _, bound := range h.cfg.Listeners {
		if bound.Listener == listener {
			h.said.Log(listener, events.Network.Info("port-to-publish",
				"Clients on the host are told to connect to {address}, so this container needs -p {published}:{bound}. "+
					"To publish another port, give it to listener {listener} in KAFKA_ADVERTISED_LISTENERS too",
				"address", address, "published", published, "bound", bound.Port, "listener", listener))
		}
	}
}

func factsIn(group slog.Attr) map[string]string {
	facts := map[string]string{}
	for _, fact := range group.Value.Group() {
		facts[fact.Key] = events.Text(fact.Value.Any())
	}
	return facts
}

// readGateway finds the default route in Linux's table. A line of it begins
//
//	interface destination gateway
//
// and an address is one number in hex, in the processor's byte order.
func readGateway(routes string) netip.Addr {
	text, _ := os.ReadFile(routes) // without /proc, no gateway is known
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 3 || fields[1] != "00000000" {
			continue
		}
		number, err := strconv.ParseUint(fields[2], 16, 32)
		if err == nil {
			return netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, uint32(number))))
		}
	}
	return netip.Addr{}
}
