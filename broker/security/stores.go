package security

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// A key store holds a private key and its certificates: who I am. A trust store holds
// only certificates: whose word I take for who others are. Each comes in three formats.

// Settings gives the value of one of Kafka's ssl.* settings, or "". Clients have the same ones.
type Settings func(name string) string

var jksMagic = []byte{0xfe, 0xed, 0xfe, 0xed}

// readStore reads the file that a setting names, and says which format it has.
func readStore(get Settings, locationSetting, typeSetting string) (data []byte, format string, err error) {
	format = strings.ToUpper(cmp.Or(get(typeSetting), "JKS"))
	data, err = os.ReadFile(get(locationSetting))
	switch {
	case err != nil || format == "PEM":
		return data, format, err
	case format != "JKS" && format != "PKCS12":
		return nil, "", fmt.Errorf("%s must be PEM, PKCS12 or JKS", typeSetting)
	case pemBlock.Match(data):
		return nil, "", fmt.Errorf("it is a PEM file, so set %s=PEM", typeSetting)
	case bytes.HasPrefix(data, jksMagic):
		return data, "JKS", nil
	}
	return data, "PKCS12", nil
}

// KeyStore returns the key and the certificates that the settings name, or nil if they name none.
func KeyStore(get Settings) (*tls.Certificate, error) {
	inline := get("ssl.keystore.key") + get("ssl.keystore.certificate.chain")
	location := get("ssl.keystore.location")
	switch {
	case inline == "" && location == "":
		return nil, nil
	case inline != "" && location != "":
		return nil, errors.New("set ssl.keystore.location or ssl.keystore.key, and not both")
	case inline != "":
		pair, err := pemKeyPair(inline, get("ssl.key.password"))
		return pair, about("ssl.keystore.key and ssl.keystore.certificate.chain", err)
	}
	pair, err := keyStoreFile(get)
	return pair, about("ssl.keystore.location="+location, err)
}

func about(subject string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", subject, err)
}

func keyStoreFile(get Settings) (*tls.Certificate, error) {
	data, format, err := readStore(get, "ssl.keystore.location", "ssl.keystore.type")
	password := get("ssl.keystore.password")
	switch {
	case err != nil:
		return nil, err
	case format == "PEM":
		return pemKeyPair(string(data), get("ssl.key.password"))
	case format == "JKS":
		return jksKeyPair(data, password, cmp.Or(get("ssl.key.password"), password))
	}
	key, own, authorities, err := pkcs12.DecodeChain(data, password)
	if err != nil {
		return nil, err
	}
	chain := [][]byte{own.Raw}
	for _, authority := range authorities {
		chain = append(chain, authority.Raw)
	}
	return keyPair(key, chain)
}

func jksKeyPair(data []byte, storePassword, keyPassword string) (*tls.Certificate, error) {
	store, err := openJKS(data, storePassword)
	if err != nil {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		if !store.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword))
		if err != nil {
			return nil, fmt.Errorf("ssl.key.password does not open its key: %w", err)
		}
		key, err := x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		if err != nil {
			return nil, err
		}
		var chain [][]byte
		for _, certificate := range entry.CertificateChain {
			chain = append(chain, certificate.Content)
		}
		return keyPair(key, chain)
	}
	return nil, errors.New("it holds no private key")
}

func openJKS(data []byte, password string) (keystore.KeyStore, error) {
	store := keystore.New(keystore.WithOrderedAliases())
	err := store.Load(bytes.NewReader(data), []byte(password))
	return store, about("its password is wrong or missing, or it is damaged", err)
}

// pemBlock is laxer than package pem, because a properties file joins a value's lines into one.
var pemBlock = regexp.MustCompile(`-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\s]*)-----END`)

// pemBlocks returns the blocks whose type ends in the given words.
func pemBlocks(text, kind string) (blocks []pem.Block) {
	for _, parts := range pemBlock.FindAllStringSubmatch(text, -1) {
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(parts[2]), ""))
		if err == nil && strings.HasSuffix(parts[1], kind) {
			blocks = append(blocks, pem.Block{Type: parts[1], Bytes: data})
		}
	}
	return blocks
}

func pemCertificates(text string) (certificates [][]byte) {
	for _, block := range pemBlocks(text, "CERTIFICATE") {
		certificates = append(certificates, block.Bytes)
	}
	return certificates
}

func pemKeyPair(text, password string) (*tls.Certificate, error) {
	keys := pemBlocks(text, "PRIVATE KEY")
	if len(keys) != 1 {
		return nil, fmt.Errorf("it must hold one private key, and has %d", len(keys))
	}
	if keys[0].Type != "ENCRYPTED PRIVATE KEY" {
		return encodedKeyPair(keys[0], pemCertificates(text))
	}
	key, err := pkcs8.ParsePKCS8PrivateKey(keys[0].Bytes, []byte(password))
	if err != nil {
		return nil, errors.New("ssl.key.password does not open its key, or the key is not encrypted with PBES2")
	}
	return keyPair(key, pemCertificates(text))
}

func keyPair(key any, chain [][]byte) (*tls.Certificate, error) {
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return encodedKeyPair(pem.Block{Type: "PRIVATE KEY", Bytes: encoded}, chain)
}

// encodedKeyPair goes by way of PEM, for package tls to check that the key is the certificate's.
func encodedKeyPair(key pem.Block, chain [][]byte) (*tls.Certificate, error) {
	var certificates []byte
	for _, certificate := range chain {
		certificates = append(certificates, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	}
	pair, err := tls.X509KeyPair(certificates, pem.EncodeToMemory(&key))
	return &pair, err
}

// TrustStore returns the authorities that the settings name. nil stands for the system's.
func TrustStore(get Settings) (*x509.CertPool, error) {
	inline := get("ssl.truststore.certificates")
	location := get("ssl.truststore.location")
	switch {
	case inline == "" && location == "":
		return nil, nil
	case inline != "" && location != "":
		return nil, errors.New("set ssl.truststore.location or ssl.truststore.certificates, and not both")
	case inline != "":
		pool, err := poolOf(pemCertificates(inline))
		return pool, about("ssl.truststore.certificates", err)
	}
	certificates, err := trustStoreFile(get)
	if err != nil {
		return nil, about("ssl.truststore.location="+location, err)
	}
	pool, err := poolOf(certificates)
	return pool, about("ssl.truststore.location="+location, err)
}

func trustStoreFile(get Settings) (certificates [][]byte, err error) {
	data, format, err := readStore(get, "ssl.truststore.location", "ssl.truststore.type")
	password := get("ssl.truststore.password")
	switch {
	case err != nil:
		return nil, err
	case format == "PEM":
		return pemCertificates(string(data)), nil
	case format == "JKS":
		return jksCertificates(data, password)
	}
	trusted, err := pkcs12.DecodeTrustStore(data, password)
	for _, certificate := range trusted {
		certificates = append(certificates, certificate.Raw)
	}
	return certificates, err
}

func jksCertificates(data []byte, password string) (certificates [][]byte, err error) {
	store, err := openJKS(data, password)
	if err != nil {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		entry, err := store.GetTrustedCertificateEntry(alias)
		if err == nil { // otherwise it is a key
			certificates = append(certificates, entry.Certificate.Content)
		}
	}
	return certificates, nil
}

func poolOf(certificates [][]byte) (*x509.CertPool, error) {
	if len(certificates) == 0 {
		return nil, errors.New("it holds no certificate")
	}
	pool := x509.NewCertPool()
	for _, encoded := range certificates {
		certificate, err := x509.ParseCertificate(encoded)
		if err != nil {
			return nil, err
		}
		pool.AddCert(certificate)
	}
	return pool, nil
}
