// Package certs is a small certificate authority for a lab, a test or a laptop.
//
//	ca, _ := certs.NewAuthority("lab")
//	broker, _ := ca.Issue("broker", "localhost", "127.0.0.1")
//	ca.CertificatePEM() // ssl.truststore.location, with ssl.truststore.type=PEM
//	broker.PEM()        // ssl.keystore.location, with ssl.keystore.type=PEM
package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

const (
	day = 24 * time.Hour
	// macOS refuses a server's certificate that lasts longer than 825 days.
	identityLife  = 365 * day
	authorityLife = 3650 * day
	// A certificate is valid from a little before it is made, for a peer whose clock is behind.
	clockSkew = time.Hour
)

// Identity is a certificate with its private key: what a key store holds.
type Identity struct {
	Certificate *x509.Certificate
	Key         crypto.Signer
	issuer      *x509.Certificate // nil for an authority, which signs its own
}

// Authority signs certificates. Its own is what a trust store holds.
type Authority struct{ Identity }

// NewAuthority makes an authority whose subject is CN=name.
func NewAuthority(name string) (*Authority, error) {
	identity, err := sign(nil, &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-clockSkew),
		NotAfter:              time.Now().Add(authorityLife),
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	})
	if err != nil {
		return nil, err
	}
	return &Authority{*identity}, nil
}

// ParseAuthority reads back what an authority's CertificatePEM and KeyPEM gave.
func ParseAuthority(certificatePEM, keyPEM []byte) (*Authority, error) {
	pair, err := tls.X509KeyPair(certificatePEM, keyPEM)
	if err != nil {
		return nil, err
	}
	key, signs := pair.PrivateKey.(crypto.Signer)
	if !signs || !pair.Leaf.IsCA {
		return nil, errors.New("the certificate is not that of an authority")
	}
	return &Authority{Identity{Certificate: pair.Leaf, Key: key}}, nil
}

// Issue signs a certificate for CN=name that is valid for the hosts, which are
// names or IP addresses. A client's needs none.
func (a *Authority) Issue(name string, hosts ...string) (*Identity, error) {
	return a.IssueUntil(time.Now().Add(identityLife), name, hosts...)
}

// IssueUntil is Issue with the time of expiry, which may be in the past.
func (a *Authority) IssueUntil(expiry time.Time, name string, hosts ...string) (*Identity, error) {
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: slices.MinFunc([]time.Time{time.Now(), expiry}, time.Time.Compare).Add(-clockSkew),
		NotAfter:  expiry,
		KeyUsage:  x509.KeyUsageDigitalSignature,
		// A broker is also the client of other brokers, with the same certificate.
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return sign(a, template)
}

// sign makes a key and its certificate. With no authority, the key signs for itself.
func sign(authority *Authority, template *x509.Certificate) (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	identity := &Identity{Key: key}
	signer := Identity{Certificate: template, Key: key}
	if authority != nil {
		signer = authority.Identity
		identity.issuer = authority.Certificate
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, signer.Certificate, key.Public(), signer.Key)
	if err != nil {
		return nil, err
	}
	identity.Certificate, err = x509.ParseCertificate(signed)
	return identity, err
}

// CertificatePEM is the certificate alone, which anyone may see.
func (i *Identity) CertificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate.Raw})
}

// KeyPEM is the private key in PKCS #8, the one form that Kafka reads, not encrypted.
func (i *Identity) KeyPEM() []byte {
	key, err := x509.MarshalPKCS8PrivateKey(i.Key)
	if err != nil {
		panic(err) // crypto/x509 writes every kind of key that it makes or reads
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// PEM is a key store of the type PEM: the key, then the certificate.
func (i *Identity) PEM() []byte { return append(i.KeyPEM(), i.CertificatePEM()...) }

// PKCS12 is a key store of the type PKCS12.
func (i *Identity) PKCS12(password string) ([]byte, error) {
	var chain []*x509.Certificate
	if i.issuer != nil {
		chain = append(chain, i.issuer)
	}
	return pkcs12.Modern2023.Encode(i.Key, i.Certificate, chain, password)
}

// TLS is the identity as crypto/tls takes it.
func (i *Identity) TLS() tls.Certificate {
	return tls.Certificate{Certificate: [][]byte{i.Certificate.Raw}, PrivateKey: i.Key, Leaf: i.Certificate}
}

// TrustStorePKCS12 is a trust store of the type PKCS12, without the authority's key.
func (a *Authority) TrustStorePKCS12(password string) ([]byte, error) {
	return pkcs12.Modern2023.EncodeTrustStore([]*x509.Certificate{a.Certificate}, password)
}

// Pool trusts this authority and no other.
func (a *Authority) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.Certificate)
	return pool
}
