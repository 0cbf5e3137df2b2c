package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"glassbroker/broker/config"
	"glassbroker/broker/security"
)

// Security is how a client protects its connections.
type Security struct {
	Protocol string
	TLS      *tls.Config    // nil without TLS
	SASL     sasl.Mechanism // nil without SASL
	User     string
}

// HasCertificate reports whether the client has a key store.
func (s Security) HasCertificate() bool { return s.TLS != nil && len(s.TLS.Certificates) > 0 }

// Options makes a client connect so.
func (s Security) Options() []kgo.Opt {
	options := []kgo.Opt{kgo.DialTLSConfig(s.TLS)}
	if s.SASL != nil {
		options = append(options, kgo.SASL(s.SASL))
	}
	return options
}

// ReadSecurity reads security.protocol, and the ssl.* and sasl.* properties that it calls for.
// No problem that it notes repeats a password.
func ReadSecurity(settings *Settings) Security {
	s := Security{Protocol: settings.Choice("security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")}
	var tlsErr, saslErr error
	if config.Protocol(s.Protocol).UsesTLS() {
		s.TLS, tlsErr = readTLS(settings)
	} else {
		settings.warnOfUnused("ssl.", s.Protocol, "nothing is encrypted")
	}
	if config.Protocol(s.Protocol).UsesSASL() {
		s.SASL, s.User, saslErr = readSASL(settings)
	} else {
		settings.warnOfUnused("sasl.", s.Protocol, "the client does not log in")
	}
	settings.problems = append(settings.problems, errors.Join(tlsErr, saslErr))
	return s
}

// tlsNames are the properties that security.ClientTLS may ask for.
var tlsNames = strings.Fields(`
	ssl.truststore.type ssl.truststore.location ssl.truststore.password ssl.truststore.certificates
	ssl.keystore.type ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain ssl.key.password
	ssl.endpoint.identification.algorithm ssl.enabled.protocols ssl.cipher.suites`)

func readTLS(settings *Settings) (*tls.Config, error) {
	settings.PassOver(tlsNames)
	defaults := map[string]string{"ssl.endpoint.identification.algorithm": "https"}
	protocols := settings.List("ssl.enabled.protocols", "TLSv1.2")
	if len(protocols) > 0 && !slices.Contains(protocols, "TLSv1.2") && !slices.Contains(protocols, "TLSv1.3") {
		settings.Refuse("ssl.enabled.protocols", "List TLSv1.2 or TLSv1.3")
	}
	return security.ClientTLS(func(name string) string { return settings.Text(name, defaults[name]) })
}

func readSASL(settings *Settings) (mechanism sasl.Mechanism, user string, err error) {
	name, line := settings.Text("sasl.mechanism", ""), settings.Text("sasl.jaas.config", "")
	if !slices.Contains(config.Mechanisms, name) {
		return nil, "", fmt.Errorf("set sasl.mechanism to one of %s. These tools have no OAUTHBEARER, and no GSSAPI (Kerberos), which is Java's default",
			strings.Join(config.Mechanisms, ", "))
	}
	user, password, err := security.ClientAccount(line, config.JAASFileIn(os.Environ()))
	switch name {
	case "PLAIN":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), user, err
	case "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), user, err
	}
	return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), user, err
}

// warnOfUnused is for someone who has given a trust store or a password, and believes it to be in use.
func (s *Settings) warnOfUnused(prefix, protocol, consequence string) {
	isOther := func(name string) bool { return !strings.HasPrefix(name, prefix) }
	given := slices.DeleteFunc(slices.Sorted(maps.Keys(s.properties)), isOther)
	s.PassOver(given)
	if len(given) > 0 {
		s.Warn("The %s* properties have no effect: with security.protocol=%s, %s.", prefix, protocol, consequence)
	}
}
