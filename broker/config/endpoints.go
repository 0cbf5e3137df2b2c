package config

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

var (
	listenerName = regexp.MustCompile(`^[\w.-]+$`)
	listenerForm = regexp.MustCompile(`^([\w.-]+)://(.*)$`)
)

func (l *loader) parseEndpoints(name string) []metadata.Endpoint {
	if !l.sound(name) {
		return nil
	}
	var endpoints []metadata.Endpoint
	for _, item := range l.get(name).list() {
		parts := listenerForm.FindStringSubmatch(item)
		if parts == nil {
			l.refuse(name, "%s is not NAME://host:port. Write %s", events.Text(item), mendEndpoint("PLAINTEXT", item))
			continue
		}
		listener := strings.ToUpper(parts[1])
		host, port, err := splitAddress(parts[2])
		if err != nil {
			l.refuse(name, "%v. Write %s", err, mendEndpoint(listener, parts[2]))
		} else if _, repeated := find(endpoints, listener); repeated {
			l.refuse(name, "two listeners are named %s. Give one another name, and add that to %s", listener, protocolMap)
		}
		endpoints = append(endpoints, metadata.Endpoint{Listener: listener, Host: host, Port: port})
	}
	if name == bound && len(endpoints) == 0 && l.sound(name) {
		l.refuse(name, "a node needs at least one listener")
	}
	return endpoints
}

// mendEndpoint guesses what a broken address was meant to be.
func mendEndpoint(listener, address string) string {
	for _, guess := range []string{address, ":" + address, address + ":9092", address + "9092"} {
		if _, _, err := splitAddress(guess); err == nil {
			return listener + "://" + guess
		}
	}
	return listener + "://localhost:9092"
}

var hostForm = regexp.MustCompile(`^[\w.:%-]*$`)

func splitAddress(address string) (host string, port int32, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil && strings.Count(address, ":") > 1 {
		return "", 0, errors.New("an IPv6 address goes in [ ], and a comma between two addresses")
	} else if err != nil {
		return "", 0, errors.New("a colon must come before the port")
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, errors.New("the port must be a number up to 65535")
	}
	if !hostForm.MatchString(host) {
		return "", 0, fmt.Errorf("%q is not a host", host)
	}
	return host, int32(number), nil
}

func (l *loader) parseProtocolMap() map[string]string {
	if !l.sound(protocolMap) {
		return nil
	}
	protocolOf := map[string]string{}
	for _, item := range Split(strings.ToUpper(string(l.get(protocolMap)))) {
		name, protocol, _ := strings.Cut(item, ":")
		name, protocol = strings.TrimSpace(name), strings.TrimSpace(protocol)
		if !slices.Contains(protocols, protocol) {
			l.refuse(protocolMap, "%s is not NAME:PROTOCOL. Write %s:PLAINTEXT", events.Text(item), events.Text(name))
		} else if earlier := protocolOf[name]; earlier != "" && earlier != protocol {
			l.refuse(protocolMap, "%s is both %s and %s", events.Text(name), earlier, protocol)
		}
		protocolOf[name] = protocol
	}
	return protocolOf
}

func find(endpoints []metadata.Endpoint, listener string) (metadata.Endpoint, bool) {
	return metadata.Broker{Endpoints: endpoints}.Endpoint(listener)
}

func namesOf(endpoints []metadata.Endpoint) []string {
	var names []string
	for _, endpoint := range endpoints {
		names = append(names, endpoint.Listener)
	}
	return names
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func isEveryInterface(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
