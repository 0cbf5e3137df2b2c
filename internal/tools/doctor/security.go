package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// secure takes the steps that the client's security.protocol has, and names the one that fails.
func (d *doctor) secure(ctx context.Context, conn *connection, host string) (step string, err error) {
	if d.security.TLS != nil {
		state, err := conn.startTLS(ctx, d.security.TLS, host)
		if err != nil {
			return "tls", err
		}
		d.pass("tls", fmt.Sprintf("%s, %s", tls.VersionName(state.Version), state.PeerCertificates[0].Subject))
	}
	if d.security.SASL != nil {
		if err := conn.authenticate(ctx, d.security.SASL); err != nil {
			return "sasl", err
		}
		d.pass("sasl", fmt.Sprintf("%s as %s", d.security.SASL.Name(), d.security.User))
	}
	return "", nil
}

func (c *connection) startTLS(ctx context.Context, config *tls.Config, host string) (tls.ConnectionState, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return tls.ConnectionState{}, err
	}
	config = config.Clone()
	config.ServerName = host
	secured := tls.Client(c.Conn, config)
	c.Conn = secured
	err := secured.HandshakeContext(ctx)
	return secured.ConnectionState(), err
}

func (c *connection) handshake(mechanism string) (*kmsg.SASLHandshakeResponse, error) {
	return ask[*kmsg.SASLHandshakeResponse](c, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: mechanism})
}

func (c *connection) authenticate(ctx context.Context, mechanism sasl.Mechanism) error {
	handshake, err := c.handshake(mechanism.Name())
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(handshake.ErrorCode); err != nil {
		return err
	}
	session, message, err := mechanism.Authenticate(ctx, c.RemoteAddr().String())
	for done := false; err == nil && !done; {
		var response *kmsg.SASLAuthenticateResponse
		response, err = ask[*kmsg.SASLAuthenticateResponse](c, &kmsg.SASLAuthenticateRequest{Version: 1, SASLAuthBytes: message})
		if err != nil {
			return err
		}
		if err := cli.Refusal(response.ErrorCode, response.ErrorMessage); err != nil {
			return err
		}
		done, message, err = session.Challenge(response.SASLAuthBytes)
	}
	return err
}

// demands is what a listener wants of its clients.
type demands struct {
	tls, certificate bool
	mechanisms       []string // none without SASL
}

func (d demands) protocol() string {
	protocol := "PLAINTEXT"
	if d.tls {
		protocol = "SSL"
	}
	if len(d.mechanisms) > 0 {
		return "SASL_" + protocol
	}
	return protocol
}

// demandsOf finds them out on a new connection, with TLS or without. It sends no password,
// so it need not trust what answers.
func (d *doctor) demandsOf(ctx context.Context, address, host string, withTLS bool) (found demands, isKafka bool) {
	conn, err := connect(ctx, []string{address}, d.timeout)
	if err != nil {
		return found, false
	}
	defer func() { _ = conn.Close() }()
	if withTLS {
		found.tls = true
		present := func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			found.certificate = true
			return &tls.Certificate{}, nil
		}
		_, err = conn.startTLS(ctx, &tls.Config{InsecureSkipVerify: true, GetClientCertificate: present}, host)
	}
	var handshake *kmsg.SASLHandshakeResponse
	if err == nil {
		// No listener has this mechanism, so one with SASL answers with those that it has.
		handshake, err = conn.handshake("GLASS-DOCTOR")
	}
	if err != nil {
		return found, found.certificate
	}
	found.certificate = false // it asked for one, but does not insist
	found.mechanisms = slices.Sorted(slices.Values(handshake.SupportedMechanisms))
	return found, true
}

// securityAdvice is "" if the failure has nothing to do with security.
func (d *doctor) securityAdvice(ctx context.Context, failed *connection, host string, err error) string {
	if distrust, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificateAdvice(distrust, host)
	}
	if errors.Is(err, kerr.SaslAuthenticationFailed) {
		return fmt.Sprintf("The broker does not know the user %s with this password under %s. Check sasl.jaas.config.\n"+
			"A SCRAM user has a password for each mechanism: `kafka-configs.sh --describe --entity-type users` lists them.",
			events.Text(d.security.User), d.security.SASL.Name())
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && d.security.TLS == nil || errors.Is(err, errController) {
		return ""
	}
	for _, withTLS := range []bool{true, false} {
		if wanted, isKafka := d.demandsOf(ctx, failed.RemoteAddr().String(), host, withTLS); isKafka {
			return d.mismatch(wanted, err)
		}
	}
	return ""
}

func (d *doctor) mismatch(wanted demands, err error) string {
	mechanisms := events.Text(strings.Join(wanted.mechanisms, " or "))
	switch {
	case wanted.certificate && d.security.TLS == nil:
		return fmt.Sprintf("This listener wants TLS with a client certificate, and the client has security.protocol=%s.\n"+
			"Set security.protocol=SSL (SASL_SSL if it has a password too), and ssl.keystore.location.", d.security.Protocol)
	case wanted.certificate && errors.Is(err, kerr.UnsupportedSaslMechanism):
		return "This listener does not have the client's sasl.mechanism. See its sasl.enabled.mechanisms."
	case wanted.certificate && errors.Is(err, kerr.IllegalSaslState):
		return "This listener has no SASL, and knows a client by its certificate. Set security.protocol=SSL."
	case wanted.certificate && !d.security.HasCertificate():
		return "This listener wants a client certificate (ssl.client.auth=required), and the client has none.\n" +
			"Set ssl.keystore.location to a key store whose authority the broker trusts."
	case wanted.certificate && (cli.IsTLSAlert(err) || d.security.SASL != nil):
		return "The broker does not accept the client's certificate. It may have expired,\n" +
			"or the authority that signed it is missing from the broker's ssl.truststore.location."
	case wanted.certificate:
		return "The broker closed the connection. Either it does not accept the client's certificate,\n" +
			"or it wants a password too: security.protocol=SASL_SSL. Its server.log says which."
	case wanted.protocol() != d.security.Protocol:
		advice := fmt.Sprintf("This listener speaks %s, and the client has security.protocol=%s.\n"+
			"Use another listener's port, or set security.protocol=%[1]s", wanted.protocol(), d.security.Protocol)
		if len(wanted.mechanisms) > 0 {
			advice += " and sasl.mechanism=" + mechanisms
		}
		return advice + "."
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return fmt.Sprintf("This listener does not have the client's mechanism, %s. Set sasl.mechanism=%s.", d.security.SASL.Name(), mechanisms)
	case cli.IsTLSAlert(err):
		return "The broker refused the TLS handshake. Compare ssl.enabled.protocols and ssl.cipher.suites on both sides,\n" +
			"and check that it trusts the client's certificate, if the client has one."
	}
	return ""
}

func certificateAdvice(distrust *tls.CertificateVerificationError, host string) string {
	certificate := distrust.UnverifiedCertificates[0]
	if _, wrongName := errors.AsType[x509.HostnameError](distrust.Err); wrongName {
		names := slices.Clone(certificate.DNSNames)
		for _, address := range certificate.IPAddresses {
			names = append(names, address.String())
		}
		if len(names) == 0 {
			return fmt.Sprintf("The certificate has no subject alternative name, only %s. Java accepts a common name that is\n"+
				"the host's, and Go does not. Give the broker a certificate that lists %s.", events.Text(certificate.Subject), events.Text(host))
		}
		return fmt.Sprintf("The certificate is for %s, and the client dialled %s.\n"+
			"It must name every host that clients dial: the bootstrap address, and the one in advertised.listeners.\n"+
			"Change the address, or give the broker a certificate with that name.", events.Text(strings.Join(names, ", ")), events.Text(host))
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](distrust.Err); ok && invalid.Reason == x509.Expired {
		return fmt.Sprintf("The certificate %s is valid only from %s to %s. Renew it, or check this machine's clock.",
			events.Text(invalid.Cert.Subject), invalid.Cert.NotBefore.Format(time.RFC3339), invalid.Cert.NotAfter.Format(time.RFC3339))
	}
	return fmt.Sprintf("The client does not trust the authority that signed the broker's certificate: %s.\n"+
		"Set ssl.truststore.location to a store with that authority's certificate.", events.Text(certificate.Issuer))
}
