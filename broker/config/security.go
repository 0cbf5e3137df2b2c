package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Protocol is PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
type Protocol string

// UsesTLS reports whether connections are encrypted. Kafka's names still call that SSL.
func (p Protocol) UsesTLS() bool { return strings.HasSuffix(string(p), "SSL") }

// UsesSASL reports whether a client must log in.
func (p Protocol) UsesSASL() bool { return strings.HasPrefix(string(p), "SASL") }

// Protocol returns a listener's security protocol.
func (b *Broker) Protocol(listener string) Protocol {
	return cmp.Or(b.secured.protocols[listener], "PLAINTEXT")
}

// secured is what a node was told about security. Only Security gives it out, so
// that no password is printed along with a Broker's other fields.
type secured struct {
	protocols map[string]Protocol
	written   *map[string]string
	jaasFile  string
	users     []metadata.UserRecord
}

// JAASFile is the file that -Djava.security.auth.login.config names in KAFKA_OPTS, or "".
func (b *Broker) JAASFile() string { return b.secured.jaasFile }

// JAASFileIn is JAASFile for any process, given its NAME=VALUE variables.
func JAASFileIn(environment []string) (file string) {
	for _, entry := range environment {
		parts := jaasOption().FindStringSubmatch(entry)
		if parts != nil {
			file = strings.TrimPrefix(parts[1], "file:")
		}
	}
	return file
}

// FirstUsers is the SCRAM users that a new cluster begins with.
func (b *Broker) FirstUsers() []metadata.UserRecord { return b.secured.users }

// SetFirstUsers is for the start of a node, which finds them in its data folder.
func (b *Broker) SetFirstUsers(users []metadata.UserRecord) { b.secured.users = users }

// Security is the security settings as one listener sees them.
type Security struct {
	written  map[string]string
	prefixes []string // the strongest first
}

// Security returns a listener's settings, in which listener.name.NAME.ssl.client.auth
// wins over ssl.client.auth. With no name it returns those of the whole node.
func (b *Broker) Security(listener string) Security {
	s := Security{prefixes: []string{listenerPrefix(listener), ""}}
	if b.secured.written != nil {
		s.written = *b.secured.written
	}
	return s
}

func listenerPrefix(listener string) string {
	return "listener.name." + strings.ToLower(listener) + "."
}

// Mechanism narrows the settings to those of one SASL mechanism on the listener.
func (s Security) Mechanism(mechanism string) Security {
	s.prefixes = slices.Concat([]string{s.prefixes[0] + strings.ToLower(mechanism) + "."}, s.prefixes)
	return s
}

// Own leaves out what was set for the whole node.
func (s Security) Own() Security {
	s.prefixes = s.prefixes[:len(s.prefixes)-1]
	return s
}

// Text returns a setting's value in force.
func (s Security) Text(name string) string {
	for _, prefix := range s.prefixes {
		written, found := s.written[prefix+name]
		if found {
			return written
		}
	}
	return byName[name].Default
}

// Bool is Text for a boolean.
func (s Security) Bool(name string) bool { return value(s.Text(name)).bool() }

// Int is Text for a number.
func (s Security) Int(name string) int { return value(s.Text(name)).int() }

// Duration is Text for milliseconds.
func (s Security) Duration(name string) time.Duration {
	return value(s.Text(name)).duration(time.Millisecond)
}

var (
	// A setting that a listener can have its own value of, and one that each of its mechanisms can.
	onListener = lazyPattern(`^listener\.name\.([\w.-]+)\.` +
		`(ssl\..+|sasl\.enabled\.mechanisms|sasl\.server\.max\.receive\.size|connections\.max\.reauth\.ms)$`)
	onMechanism = lazyPattern(`^listener\.name\.([\w.-]+)\.(?:plain|scram-sha-256|scram-sha-512)\.` +
		`(sasl\.jaas\.config|connections\.max\.reauth\.ms)$`)

	aboutSecurity = lazyPattern(
		`(^|\.)(ssl|sasl|authori[sz]er|delegation\.token|principal\.builder|security\.providers)(\.|$)|` +
			`^zookeeper\.set\.acl$|\.policy\.class\.name$`)
	jaasOption = lazyPattern(`^KAFKA_OPTS=(?s:.*)-Djava\.security\.auth\.login\.config==?["']?([^\s"']+)`)
)

// lazyPattern is for a large pattern. Every tool links this package, and few of them need it.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// declaration finds a setting by its name, or by a listener's form of its name.
func declaration(name string) (setting Setting, listener string, known bool) {
	for _, form := range []*regexp.Regexp{onMechanism(), onListener()} {
		parts := form.FindStringSubmatch(name)
		if parts != nil {
			setting, known = byName[parts[2]]
			return setting, parts[1], known
		}
	}
	setting, known = byName[name]
	return setting, "", known
}

// harmless has the value at which each of these asks for nothing that is not done anyway.
var harmless = map[string]string{
	"zookeeper.set.acl": "false", "zookeeper.ssl.client.enable": "false",
	"ssl.protocol": "TLSv1.3", "ssl.keymanager.algorithm": "SunX509", "ssl.trustmanager.algorithm": "PKIX",
	"ssl.allow.dn.changes": "false", "ssl.allow.san.changes": "false",
	"principal.builder.class": "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder",
}

// weakensSecurity reports whether ignoring a setting could leave open what its writer meant to close.
func weakensSecurity(property Property) bool {
	return aboutSecurity().MatchString(property.Name) && property.Value != "" &&
		!strings.EqualFold(property.Value, harmless[property.Name]) && !strings.HasPrefix(property.Name, "confluent.")
}

func (l *loader) refuseUnused(property Property) {
	advice := "Remove it"
	if nearest := meant(property.Name); nearest != "" && nearest != property.Name {
		advice = "Did you mean " + nearest + "?"
	}
	l.problems = append(l.problems, fmt.Errorf("%s: %s is about security, and this broker does not act on it. %s",
		property.Where, events.Text(property.Name), advice))
}

// checkSecret is checkWritten for a value that may hold any character, and must not be repeated.
func checkSecret(written string) error {
	if placeholder.MatchString(written) {
		return errors.New("${...} is not filled in. Write the value, or set it with a KAFKA_* variable")
	}
	return nil
}

var (
	placeholder = regexp.MustCompile(`\$\{[^}]+\}`)
	// A line of a key whose line before lacks its backslash reads as the name of a setting.
	lineOfKey = lazyPattern(`^[A-Za-z0-9+/]{20,}$`)
)

var securitySections = sectionsOf[security]("security_settings.go")

func (s Section) has(name string) bool {
	return slices.ContainsFunc(s.Settings, func(setting Setting) bool { return setting.Name == name })
}

// Hidden stands wherever a password would be shown.
const Hidden = "[hidden]"

// shown is a property's value as a message or DescribeConfigs may have it.
func shown(property Property) string {
	setting, _, _ := declaration(property.Name)
	if setting.Type == password {
		return Hidden
	}
	return property.Value
}

// Mechanisms is the SASL mechanisms that this broker has.
var Mechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

// The second is what Kafka called its authorizer on ZooKeeper.
var authorizers = []string{"org.apache.kafka.metadata.authorizer.StandardAuthorizer", "kafka.security.authorizer.AclAuthorizer"}

// security keeps the security settings, and checks what can be checked without opening a file.
func (l *loader) security(b *Broker, environment []string) {
	written := map[string]string{}
	b.secured.written = &written
	for _, name := range slices.Sorted(maps.Keys(l.written)) {
		setting, _, _ := declaration(name)
		if slices.ContainsFunc(securitySections, func(s Section) bool { return s.has(setting.Name) }) {
			written[name] = l.written[name].Value
		}
		l.checkListenerOf(b, name)
	}
	b.secured.jaasFile = JAASFileIn(environment)
	if l.isSet("sasl.jaas.config") {
		l.problem("sasl.jaas.config", "a broker takes it only with a listener and a mechanism in front, "+
			"as in listener.name.sasl_ssl.plain.sasl.jaas.config")
	}
	if l.isSet("authorizer.class.name") && !slices.Contains(authorizers, string(l.get("authorizer.class.name"))) {
		l.problem("authorizer.class.name", "this broker cannot load a Java class. Its own authorizer is %s", authorizers[0])
	}
	for principal := range strings.SplitSeq(string(l.get("super.users")), ";") {
		if strings.TrimSpace(principal) != "" && !strings.Contains(principal, ":") {
			l.problem("super.users", "write each as User:name, with semicolons between them")
		}
	}
	l.warnOfOwnController(b)
}

// checkListenerOf catches a slip in a listener's name, which would leave that listener with weaker settings.
// A listener that is only in the protocol map may be another node's, in a file that they share.
func (l *loader) checkListenerOf(b *Broker, name string) {
	_, listener, _ := declaration(name)
	if listener == "" || b.secured.protocols == nil {
		return
	}
	if b.secured.protocols[strings.ToUpper(listener)] == "" || listener != strings.ToLower(listener) {
		l.problem(name, "there is no listener %s. Write its name in small letters; in a variable, _ is written __", listener)
	}
}

// warnOfOwnController is for a single node, which opens a controller listener that nobody asked for.
func (l *loader) warnOfOwnController(b *Broker) {
	isOpen := func(e metadata.Endpoint) bool { return b.Protocol(e.Listener) == "PLAINTEXT" }
	own, found := b.controllerEndpoint()
	if l.singleNode() && found && isOpen(own) && len(b.Advertised) > 0 && !slices.ContainsFunc(b.Advertised, isOpen) {
		l.warnings = append(l.warnings, events.Network.Warn("controller-listener-open",
			"the controller's listener {listener} is PLAINTEXT, so whoever can reach it needs no password. "+
				"Give it another protocol in listener.security.protocol.map", "listener", own.Listener))
	}
}

// shownName is a name that is not a setting's, as a message may have it.
func shownName(property Property) string {
	if lineOfKey().MatchString(property.Name) {
		return Hidden
	}
	return property.Name
}

// withoutSecret cuts a text that is not name=value after its name, if that is a password's.
func withoutSecret(text string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(text, ":", " "), " ")
	setting, _, _ := declaration(name)
	if setting.Type == password {
		return name + " " + Hidden
	}
	return text
}
