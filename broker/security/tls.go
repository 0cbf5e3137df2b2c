package security

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glassbroker/broker/config"
)

var (
	tlsVersions = map[string]uint16{"TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}
	clientAuths = map[string]tls.ClientAuthType{
		"none": tls.NoClientCert, "requested": tls.VerifyClientCertIfGiven, "required": tls.RequireAndVerifyClientCert,
	}
)

// commonTLS is what does not depend on who dialled: a node shows one certificate either way.
//
// In Kafka: DefaultSslEngineFactory.
func commonTLS(get Settings) (*tls.Config, error) {
	own, keyErr := KeyStore(get)
	trusted, trustErr := TrustStore(get)
	if err := errors.Join(keyErr, trustErr); err != nil {
		return nil, err
	}
	c := &tls.Config{RootCAs: trusted, ClientCAs: trusted}
	if own != nil {
		c.Certificates = []tls.Certificate{*own}
	}
	var versions []uint16
	for _, name := range config.Split(get("ssl.enabled.protocols")) {
		versions = append(versions, tlsVersions[name])
	}
	if len(versions) > 0 {
		c.MinVersion = slices.Min(versions)
		c.MaxVersion = slices.Max(versions)
	}
	return c, limitSuites(c, config.Split(get("ssl.cipher.suites")))
}

// limitSuites applies ssl.cipher.suites. Go chooses a suite of TLS 1.3 by itself, so
// a connection that ends up with one that is not listed is refused afterwards.
func limitSuites(c *tls.Config, names []string) error {
	if len(names) == 0 {
		return nil
	}
	newest := uint16(tls.VersionTLS12)
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(names, suite.Name) {
			c.CipherSuites = append(c.CipherSuites, suite.ID)
			newest = max(newest, slices.Max(suite.SupportedVersions))
		}
	}
	if len(c.CipherSuites) == 0 || newest < c.MinVersion {
		return errors.New("ssl.cipher.suites has none that Go holds to be safe and that fits ssl.enabled.protocols")
	}
	if newest == tls.VersionTLS12 {
		c.MaxVersion = newest
	}
	c.VerifyConnection = func(state tls.ConnectionState) error {
		if !slices.Contains(c.CipherSuites, state.CipherSuite) {
			return fmt.Errorf("%s is not in ssl.cipher.suites", tls.CipherSuiteName(state.CipherSuite))
		}
		return nil
	}
	return nil
}

func serverTLS(settings config.Security, protocol config.Protocol) (*tls.Config, error) {
	c, err := commonTLS(settings.Text)
	if err != nil {
		return nil, err
	}
	if protocol.UsesSASL() {
		settings = settings.Own() // KIP-684
	}
	c.ClientAuth = clientAuths[settings.Text("ssl.client.auth")]
	switch {
	case len(c.Certificates) == 0:
		return nil, errors.New("it needs a key and a certificate in ssl.keystore.location. `glass certs` makes them")
	case c.ClientAuth != tls.NoClientCert && c.ClientCAs == nil:
		return nil, errors.New("ssl.client.auth needs ssl.truststore.location, or any public authority could name a user")
	}
	return c, nil
}

// ClientTLS is for whoever dials: a node, or one of the tools.
func ClientTLS(get Settings) (*tls.Config, error) {
	c, err := commonTLS(get)
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(get("ssl.endpoint.identification.algorithm")) {
	case "https":
		return c, nil
	case "":
		// Go cannot leave out only the check of the name. So it checks nothing, and we check the rest.
		c.InsecureSkipVerify = true
		c.VerifyPeerCertificate = func(chain [][]byte, _ [][]*x509.Certificate) error { return verifyChain(chain, c.RootCAs) }
		return c, nil
	}
	return nil, errors.New("ssl.endpoint.identification.algorithm must be https or empty")
}

func verifyChain(chain [][]byte, trusted *x509.CertPool) error {
	intermediates, err := poolOf(chain)
	if err != nil {
		return err
	}
	own, err := x509.ParseCertificate(chain[0])
	if err != nil {
		return err
	}
	_, err = own.Verify(x509.VerifyOptions{Roots: trusted, Intermediates: intermediates})
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: []*x509.Certificate{own}, Err: err} // as Go's own check does
	}
	return nil
}
