package config

import (
	"net/netip"
	"slices"
	"strings"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

const (
	bound       = "listeners"
	advertised  = "advertised.listeners"
	protocolMap = "listener.security.protocol.map"
	controllers = "controller.listener.names"
)

var protocols = []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}

// listeners applies the rules between five settings that are tied together by
// nothing but the listeners' names.
//
// In Kafka: KafkaConfig.validateValues. Lab 3.
func (l *loader) listeners(b *Broker) {
	b.Listeners = l.parseEndpoints(bound)
	told := l.parseEndpoints(advertised)
	if !l.sound(bound) {
		return
	}
	l.checkPorts(b.Listeners)
	l.checkProtocols(b)
	if l.singleNode() && l.sound(controllers) {
		if _, found := b.controllerEndpoint(); !found {
			b.Listeners = append(b.Listeners, metadata.Endpoint{Listener: b.ControllerListeners[0], Host: "127.0.0.1"})
		}
	}
	if !l.sound(controllers, "process.roles") {
		return
	}
	l.checkControllerListeners(b)
	if b.IsBroker && l.sound(advertised) {
		l.advertise(b, told)
		l.chooseInterBroker(b)
	}
}

// checkPorts lets two listeners share a port only as an IPv4 and an IPv6 address.
func (l *loader) checkPorts(endpoints []metadata.Endpoint) {
	for i, second := range endpoints {
		for _, first := range endpoints[:i] {
			a, errA := netip.ParseAddr(first.Host)
			b, errB := netip.ParseAddr(second.Host)
			if first.Port == second.Port && first.Port != 0 && (errA != nil || errB != nil || a.Is4() == b.Is4()) {
				l.problem(bound, "%s and %s both use port %d. Each listener needs its own", first.Listener, second.Listener, first.Port)
			}
		}
	}
}

// checkProtocols gives each listener its protocol. One that has none is refused: serving
// it in the clear could expose exactly what its owner meant to protect.
func (l *loader) checkProtocols(b *Broker) {
	protocolOf := l.parseProtocolMap()
	if !l.sound(protocolMap) {
		return
	}
	names := namesOf(b.Listeners)
	for _, name := range b.ControllerListeners {
		_, listed := find(b.Listeners, name)
		if protocolOf[name] == "" && (!l.isSet(protocolMap) || l.singleNode() && !listed) {
			protocolOf[name] = "PLAINTEXT"
		}
		if !listed && l.sound(controllers) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if protocolOf[name] == "" {
			l.problem(protocolMap, "the listener %s has no protocol. Add %s:PLAINTEXT", name, name)
		}
	}
	b.secured.protocols = map[string]Protocol{}
	for name, protocol := range protocolOf {
		b.secured.protocols[name] = Protocol(protocol)
	}
}

func (l *loader) checkControllerListeners(b *Broker) {
	for _, name := range b.ControllerListeners {
		_, listens := find(b.Listeners, name)
		if b.IsController && !listens {
			l.problem(bound, "a controller must listen on %s, which %s names. Add %s://localhost:9093", name, controllers, name)
		} else if !b.IsController && listens {
			l.problem(bound, "%s is the controllers' listener, and this node is only a broker. Remove it here, and keep it in %s", name, controllers)
		}
	}
	for _, endpoint := range b.Listeners {
		if !b.IsBroker && !slices.Contains(b.ControllerListeners, endpoint.Listener) {
			l.problem(bound, "this node is only a controller and serves no clients. Remove %s", endpoint.Listener)
		}
	}
}

// advertise settles what clients are told. A client uses its bootstrap address
// once. After that it dials only these, so they must make sense where it is.
func (l *loader) advertise(b *Broker, told []metadata.Endpoint) {
	if !l.isSet(advertised) {
		told = b.Listeners
	}
	for _, endpoint := range told {
		if slices.Contains(b.ControllerListeners, endpoint.Listener) {
			continue
		}
		if endpoint.Host == "" {
			endpoint.Host = hostname()
		}
		b.Advertised = append(b.Advertised, endpoint)
		listener, listens := find(b.Listeners, endpoint.Listener)
		switch {
		case !listens:
			l.problem(advertised, "%s is not one of the listeners (%s). Add it to listeners, or remove it here",
				endpoint.Listener, strings.Join(namesOf(b.Listeners), ", "))
		case isEveryInterface(endpoint.Host):
			l.problem(advertised, "clients would be told to dial %s, which is no address. listeners is where to bind; advertised.listeners is what clients dial, such as %s://localhost:%d",
				endpoint.Host, endpoint.Listener, endpoint.Port)
		case isLoopback(listener.Host) && !isLoopback(endpoint.Host):
			l.warnings = append(l.warnings, events.Network.Warn("advertised-but-loopback",
				"clients are told to dial {advertised}, but {listener} is bound to {bound}, which only this machine can reach. To accept others, set listeners={listener}://0.0.0.0:{port}",
				"advertised", endpoint.Address(), "listener", listener.Listener, "bound", listener.Address(), "port", listener.Port))
		}
	}
}

func (l *loader) chooseInterBroker(b *Broker) {
	const byName, byProtocol = "inter.broker.listener.name", "security.inter.broker.protocol"
	b.InterBrokerListener = string(l.get(byProtocol))
	if l.isSet(byName) {
		b.InterBrokerListener = strings.ToUpper(string(l.get(byName)))
	}
	_, found := find(b.Advertised, b.InterBrokerListener)
	switch {
	case !l.sound(byName, byProtocol):
	case l.isSet(byName) && l.isSet(byProtocol):
		l.problem(byProtocol, "%s is set too. Remove one", byName)
	case len(b.Advertised) == 0:
		l.problem(advertised, "a broker needs a listener for clients besides the controller's, such as PLAINTEXT://localhost:9092")
	case !found:
		l.problem(byName, "brokers would reach each other through %s, which is not advertised. Set it to one of: %s",
			events.Text(b.InterBrokerListener), strings.Join(namesOf(b.Advertised), ", "))
	}
}
