package container

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"glassbroker/broker/config"
)

var (
	hostOfListener = regexp.MustCompile(`://[^,]*:`)
	everyAddress   = regexp.MustCompile(`://(0\.0\.0\.0|\[::\])?:`)
)

// chooseListeners binds each advertised listener to every address, since a
// published port arrives on the container's own interface and never on loopback.
func (p *planner) chooseListeners() {
	roles := config.Split(p.get("process.roles"))
	isBroker := len(roles) == 0 || slices.Contains(roles, "broker")
	if bound := p.get("listeners"); bound != "" {
		if p.foreign && isBroker {
			p.setDefault("advertised.listeners", everyAddress.ReplaceAllLiteralString(bound, "://"+hostname()+":"))
		}
		return
	}
	if isBroker {
		host := "localhost"
		if p.foreign {
			host = hostname()
		}
		p.setDefault("advertised.listeners", "PLAINTEXT://"+host+":9092")
	}
	bound := config.Split(hostOfListener.ReplaceAllLiteralString(p.get("advertised.listeners"), "://0.0.0.0:"))
	if slices.Contains(roles, "controller") {
		bound = p.withControllerListener(bound)
	}
	p.setDefault("listeners", strings.Join(bound, ","))
}

// withControllerListener adds the port on which the other nodes look for this voter.
func (p *planner) withControllerListener(bound []string) []string {
	names := config.Split(p.get("controller.listener.names"))
	if len(names) == 0 || slices.ContainsFunc(bound, func(listener string) bool { return strings.HasPrefix(listener, names[0]+"://") }) {
		return bound
	}
	id := cmp.Or(p.get("node.id"), p.get("broker.id"))
	for _, voter := range config.Split(p.get("controller.quorum.voters")) {
		if strings.HasPrefix(voter, id+"@") {
			port := voter[strings.LastIndex(voter, ":")+1:]
			return append(bound, names[0]+"://0.0.0.0:"+port)
		}
	}
	return bound
}

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}
