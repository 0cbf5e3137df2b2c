package doctor

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

func bootstrapAdvice(err error) string {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errAddress):
		return "Write it as localhost:9092, or as [::1]:9092 for IPv6."
	case unknownHost:
		return "This machine does not know that name. Check its spelling, DNS and /etc/hosts.\n" +
			"The name of a container is known only inside its Docker network."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Nothing listens there. Start the broker, or compare the address with its listeners setting.\n" +
			"A broker bound to localhost takes no connections from elsewhere, and Docker must publish the port."
	case errors.Is(err, errController):
		return "Clients use a broker's listener, usually on port 9092, and not one in controller.listener.names."
	case errors.Is(err, errNotKafka):
		return "Check the port. ZooKeeper (2181) and a web console both do this."
	default:
		return "No answer came. Check firewalls and security groups, that the address is reachable from here,\n" +
			"and that the broker has finished starting and is not frozen."
	}
}

// advertisedAdvice needs no cause: the bootstrap address worked and this one
// did not, so whatever went wrong, the broker is telling clients the wrong thing.
func advertisedAdvice(broker kmsg.MetadataResponseBroker, bootstrap string, bootstrapIsLocal bool) string {
	lines := []string{"Bootstrap works, but a client produces and consumes through this address."}
	address, _ := netip.ParseAddr(broker.Host) // a host name is neither loopback nor private
	switch {
	case (address.IsLoopback() || broker.Host == "localhost") && !bootstrapIsLocal:
		lines = append(lines, "To a client, a loopback address means its own machine and not the broker's.")
	case address.IsPrivate():
		lines = append(lines, "It is a private address, which works only inside the broker's own network.")
	}
	return strings.Join(append(lines,
		fmt.Sprintf("Set advertised.listeners on broker %d to an address that leads to it from here,", broker.NodeID),
		fmt.Sprintf("as %s leads to the broker that answered first.", events.Text(bootstrap))), "\n")
}
