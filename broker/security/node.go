package security

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// loginTimeout is all the time that a stranger has, for TLS and SASL together.
const loginTimeout = 30 * time.Second

// Node is a node's security settings, with every file that they name read and checked.
type Node struct {
	Dialers

	cfg       *config.Broker
	jaas      map[string][]loginModule // the sections of the JAAS file
	listeners map[string]*Listener
}

// Dialers is how a node connects to each kind of node.
type Dialers struct{ ToBrokers, ToControllers Dialer }

// Listener is how one listener finds out who its clients are, and what they may do.
// The zero value is PLAINTEXT with no authorizer.
type Listener struct {
	Protocol     config.Protocol
	TLS          *tls.Config // nil unless the protocol uses it
	LoginTimeout time.Duration

	name    string
	mapping mapping

	mechanisms    []string
	passwords     map[string]string                         // PLAIN's users
	ownUsers      map[string]map[string]metadata.Credential // SCRAM's, while there is no image
	lifetimes     map[string]time.Duration                  // of a login, by mechanism
	strangerLimit int
	failureDelay  time.Duration

	authorizer *authorizer
	image      func() *metadata.Image
	said       events.Once
}

// Load reads the stores and the JAAS entries, so that a fault in them stops the start.
func Load(cfg *config.Broker) (*Node, error) {
	n := &Node{cfg: cfg, listeners: map[string]*Listener{}}
	if err := n.readJAASFile(); err != nil {
		return nil, about(cfg.JAASFile()+" (java.security.auth.login.config)", err)
	}
	var problems []error
	for _, endpoint := range cfg.Listeners {
		listener, err := n.loadListener(endpoint.Listener)
		n.listeners[endpoint.Listener] = listener
		problems = append(problems, n.aboutListener(endpoint.Listener, err))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	var err error
	if cfg.IsBroker {
		n.ToBrokers, err = n.loadDialer(cfg.InterBrokerListener, "sasl.mechanism.inter.broker.protocol")
	}
	if err != nil || len(cfg.ControllerListeners) == 0 {
		n.ToControllers = n.ToBrokers // on ZooKeeper the controller is one of the brokers
		return n, n.aboutListener(cfg.InterBrokerListener, err)
	}
	n.ToControllers, err = n.loadDialer(cfg.ControllerListeners[0], "sasl.mechanism.controller.protocol")
	return n, n.aboutListener(cfg.ControllerListeners[0], err)
}

func (n *Node) aboutListener(name string, err error) error {
	return about(fmt.Sprintf("listener %s is %s", name, n.cfg.Protocol(name)), err)
}

// Listener returns one of the node's listeners. image gives it the users and the ACLs, or nil while they are not known.
func (n *Node) Listener(name string, image func() *metadata.Image) *Listener {
	listener := n.listeners[name]
	listener.image = image
	return listener
}

func (n *Node) loadListener(name string) (l *Listener, err error) {
	settings := n.cfg.Security(name)
	l = &Listener{name: name, Protocol: n.cfg.Protocol(name), LoginTimeout: loginTimeout, authorizer: newAuthorizer(settings)}
	if l.Protocol.UsesTLS() {
		l.TLS, err = serverTLS(settings, l.Protocol)
		if err != nil {
			return nil, err
		}
		l.mapping, err = parseMapping(settings.Text("ssl.principal.mapping.rules"))
		if err != nil {
			return nil, about("ssl.principal.mapping.rules", err)
		}
	}
	if l.Protocol.UsesSASL() {
		return l, n.loadMechanisms(l, settings)
	}
	return l, nil
}

func newAuthorizer(settings config.Security) *authorizer {
	if settings.Text("authorizer.class.name") == "" {
		return nil
	}
	a := &authorizer{superUsers: map[string]bool{}, openIfNone: settings.Bool("allow.everyone.if.no.acl.found")}
	for principal := range strings.SplitSeq(settings.Text("super.users"), ";") {
		a.superUsers[strings.TrimSpace(principal)] = true
	}
	delete(a.superUsers, "")
	return a
}

func (n *Node) loadMechanisms(l *Listener, settings config.Security) error {
	l.mechanisms = config.Split(settings.Text("sasl.enabled.mechanisms"))
	l.strangerLimit = settings.Int("sasl.server.max.receive.size")
	l.failureDelay = settings.Duration("connection.failed.authentication.delay.ms")
	l.lifetimes = map[string]time.Duration{}
	l.passwords = map[string]string{}
	l.ownUsers = map[string]map[string]metadata.Credential{}
	if len(l.mechanisms) == 0 {
		return errors.New("sasl.enabled.mechanisms is empty")
	}
	for _, mechanism := range l.mechanisms {
		if !slices.Contains(config.Mechanisms, mechanism) {
			return fmt.Errorf("sasl.enabled.mechanisms has %s, and this broker has only %s",
				mechanism, strings.Join(config.Mechanisms, ", "))
		}
		l.lifetimes[mechanism] = settings.Mechanism(mechanism).Duration("connections.max.reauth.ms")
		options, err := n.jaasOptions(l.name, mechanism)
		if err != nil {
			return err
		}
		if err := l.addUsers(mechanism, options); err != nil {
			return err
		}
	}
	return nil
}

func (l *Listener) addUsers(mechanism string, options map[string]string) error {
	if mechanism == "PLAIN" {
		for option, password := range options {
			user, isUser := strings.CutPrefix(option, "user_")
			if isUser {
				l.passwords[user] = password
			}
		}
		if options == nil {
			return fmt.Errorf("PLAIN needs its users, in %s", jaasSetting(l.name, mechanism))
		}
		return nil
	}
	user := options["username"]
	if user == "" || options["password"] == "" {
		return nil
	}
	if l.ownUsers[user] == nil {
		l.ownUsers[user] = map[string]metadata.Credential{}
	}
	credential, err := CredentialOf(mechanism, options["password"], nil, MinIterations)
	l.ownUsers[user][mechanism] = credential
	return err
}

func (n *Node) loadDialer(listener, mechanismSetting string) (d Dialer, err error) {
	d.said = &events.Once{}
	settings := n.cfg.Security(listener)
	if n.cfg.Protocol(listener).UsesTLS() {
		d.tls, err = ClientTLS(settings.Text)
	}
	if err != nil || !n.cfg.Protocol(listener).UsesSASL() {
		return d, err
	}
	d.mechanism = settings.Text(mechanismSetting)
	enabled := config.Mechanisms
	if own := n.listeners[listener]; own != nil {
		enabled = own.mechanisms
	}
	if !slices.Contains(enabled, d.mechanism) {
		return d, fmt.Errorf("%s is %s, and must be one of: %s", mechanismSetting, d.mechanism, strings.Join(enabled, ", "))
	}
	options, err := n.jaasOptions(listener, d.mechanism)
	d.account = account{user: options["username"], password: options["password"]}
	if err == nil && (d.account.user == "" || d.account.password == "") {
		err = fmt.Errorf("nodes log in to each other there, so %s needs a username and a password",
			jaasSetting(listener, d.mechanism))
	}
	return d, err
}

func (n *Node) readJAASFile() error {
	if n.cfg.JAASFile() == "" {
		return nil
	}
	text, err := os.ReadFile(n.cfg.JAASFile())
	if err != nil {
		return err
	}
	n.jaas, err = parseJAASFile(string(text))
	switch {
	case n.jaas["Client"] != nil && n.cfg.ZooKeeperConnect != "":
		return errors.New("its Client section is for logging in to ZooKeeper, which this broker cannot do")
	case err == nil && strings.Contains(string(text), `="${`):
		return errors.New("${...} is not filled in. Write the value")
	}
	return err
}

func jaasSetting(listener, mechanism string) string {
	return strings.ToLower("listener.name." + listener + "." + mechanism + ".sasl.jaas.config")
}

// jaasOptions finds a mechanism's entry where Kafka does: in the setting, in the file's
// section for the listener, or in its section KafkaServer. It returns nil if there is none.
func (n *Node) jaasOptions(listener, mechanism string) (map[string]string, error) {
	class := "org.apache.kafka.common.security.scram.ScramLoginModule"
	if mechanism == "PLAIN" {
		class = "org.apache.kafka.common.security.plain.PlainLoginModule"
	}
	line := n.cfg.Security(listener).Mechanism(mechanism).Text("sasl.jaas.config")
	if line != "" {
		module, err := parseJAASLine(line)
		if err == nil && module.class != class {
			err = fmt.Errorf("its login module must be %s", class)
		}
		return module.options, about(jaasSetting(listener, mechanism), err)
	}
	section := n.jaas[strings.ToLower(listener)+".KafkaServer"]
	if section == nil {
		section = n.jaas["KafkaServer"]
	}
	for _, module := range section {
		if module.class == class {
			return module.options, nil
		}
	}
	return nil, nil
}
