package doctor

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

type listener struct{ name, address string }

// findOtherListener looks for a listener of the bootstrap broker through which a
// client here would reach the whole cluster. Then no setting is wrong: the client
// only came in through a listener that is meant for clients elsewhere.
func (d *doctor) findOtherListener(ctx context.Context, first *connection, cluster *kmsg.MetadataResponse) (listener, bool) {
	for _, broker := range cluster.Brokers {
		advertised, _ := first.setting(broker.NodeID, "advertised.listeners") // it answers only for itself
		for _, entry := range config.Split(advertised) {
			name, address, _ := strings.Cut(entry, "://")
			if address != addressOf(broker) && d.leadsToEveryBroker(ctx, address, cluster) {
				return listener{name: name, address: address}, true
			}
		}
	}
	return listener{}, false
}

func (d *doctor) leadsToEveryBroker(ctx context.Context, address string, cluster *kmsg.MetadataResponse) bool {
	quiet := &doctor{out: io.Discard, security: d.security, timeout: d.timeout}
	noAdvice := func(error) string { return "" }
	conn, seen := quiet.reach(ctx, address, noAdvice)
	if conn == nil {
		return false
	}
	_ = conn.Close()
	for _, broker := range seen.Brokers {
		quiet.visit(ctx, broker, cluster, noAdvice)
	}
	return quiet.failures == 0 && len(seen.Brokers) >= len(cluster.Brokers)
}

func otherListenerAdvice(other listener) string {
	return fmt.Sprintf("The bootstrap address belongs to a listener that is meant for clients elsewhere.\n"+
		"The listener %s works from here, so give this client %s instead.", events.Text(other.name), events.Text(other.address))
}

func addressOf(broker kmsg.MetadataResponseBroker) string {
	return net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
}
