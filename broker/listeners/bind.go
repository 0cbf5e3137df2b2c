package listeners

import "glassbroker/broker/metadata"

// Bind opens one listening socket for each entry of the listeners setting, or
// none at all. Clients can connect from now on, but wait until Serve.
//
// advertised.listeners plays no part here. It makes no socket: it is only text
// that the broker puts in its answers.
//
// In Kafka: Acceptor.openServerSocket. Lab 3.
func Bind(endpoints []metadata.Endpoint) ([]*Listener, error) {
	var bound []*Listener
	for _, endpoint := range endpoints {
		socket, port, err := listen(endpoint.Address())
		if err != nil {
			return nil, giveUpBinding(bound, endpoint, err)
		}
		endpoint.Port = port // for port 0, the kernel has picked a free one
		bound = append(bound, &Listener{Endpoint: endpoint, socket: socket})
	}
	return bound, nil
}
