package apis

import (
	"net/netip"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// warnIfUnreachable spots the most common mistake in setting up Kafka: giving a
// client an address that means something only from where the broker stands.
func (h *Handlers) warnIfUnreachable(r *threads.Request, given metadata.Endpoint) {
	client := r.Client.Addr().Unmap()
	host, _ := netip.ParseAddr(given.Host)
	local := given.Host == "localhost" || host.IsLoopback()
	if local && !client.IsLoopback() || host.IsPrivate() && client.IsGlobalUnicast() && !client.IsPrivate() {
		h.advice.Log(client.String()+" "+given.Address(), events.Network.Warn("address-may-be-unreachable",
			"the client at {client} was told to connect to {address}, which it may not reach from where it is; if it fails, give "+
				"listener {listener} an address in advertised.listeners that it can", "client", client, "address", given.Address(), "listener", given.Listener))
	}
}
