package security

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/youmark/pkcs8"

	"glassbroker/broker/budget"
	"glassbroker/broker/config"
	sockets "glassbroker/broker/listeners"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/internal/certs"
	"glassbroker/tests/harness"
)

// The tests here call this broker's packages, and start no process.

func load(environment []string, settings ...string) (*config.Broker, *security.Node, error) {
	cfg, warnings, err := config.Load("", environment, settings)
	if err != nil {
		return nil, nil, fmt.Errorf("%w %v", err, warnings)
	}
	node, err := security.Load(cfg)
	return cfg, node, err
}

var onSSL = []string{"listeners=SSL://127.0.0.1:0", "inter.broker.listener.name=SSL"}

func identities(t *testing.T, hosts ...string) (*certs.Authority, *certs.Identity) {
	authority, err := certs.NewAuthority("test")
	require.NoError(t, err)
	node, err := authority.Issue("node", hosts...)
	require.NoError(t, err)
	return authority, node
}

func inline(authority *certs.Authority, node *certs.Identity) []string {
	oneLine := func(text []byte) string { return strings.ReplaceAll(string(text), "\n", " ") }
	return []string{
		"ssl.keystore.key=" + oneLine(node.KeyPEM()), "ssl.keystore.certificate.chain=" + oneLine(node.CertificatePEM()),
		"ssl.truststore.certificates=" + oneLine(authority.CertificatePEM()),
	}
}

// shakeHands has a node dial itself, and returns what either end thought of the other.
func shakeHands(t *testing.T, settings ...string) error {
	_, node, err := load(nil, slices.Concat(onSSL, []string{"ssl.client.auth=required"}, settings)...)
	if err != nil {
		return err
	}
	socket, err := tls.Listen("tcp", "127.0.0.1:0", node.Listener("SSL", nil).TLS)
	require.NoError(t, err)
	defer socket.Close()
	served := make(chan error, 1)
	go func() {
		conn, err := socket.Accept()
		if err == nil {
			defer conn.Close()
			err = conn.(*tls.Conn).Handshake()
		}
		served <- err
	}()
	conn, _, err := node.ToBrokers.Dial(harness.Context(t), socket.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	return <-served
}

func TestEveryFormatOfStore(t *testing.T) {
	authority, node := identities(t, "127.0.0.1")
	folder := t.TempDir()
	file := func(name string) func([]byte, error) string {
		return func(data []byte, err error) string {
			require.NoError(t, err)
			return save(t, folder, name, data)
		}
	}
	key, err := x509.MarshalPKCS8PrivateKey(node.TLS().PrivateKey)
	require.NoError(t, err)
	encrypted, err := pkcs8.MarshalPrivateKey(node.TLS().PrivateKey, []byte(secret), nil)
	require.NoError(t, err)
	encrypted = append(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: encrypted}), node.CertificatePEM()...)
	root, _ := pem.Decode(authority.CertificatePEM())
	jks := keystore.New()
	require.NoError(t, jks.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{
		Certificate: keystore.Certificate{Type: "X509", Content: root.Bytes},
	}))
	require.NoError(t, jks.SetPrivateKeyEntry("node", keystore.PrivateKeyEntry{
		PrivateKey: key, CertificateChain: []keystore.Certificate{{Type: "X509", Content: node.TLS().Certificate[0]}},
	}, []byte(secret+" of the key")))
	var stored bytes.Buffer
	require.NoError(t, jks.Store(&stored, []byte(secret)))
	both := save(t, folder, "both.jks", stored.Bytes())

	trustPEM := []string{"ssl.truststore.type=PEM", "ssl.truststore.location=" + file("ca.pem")(authority.CertificatePEM(), nil)}
	for name, settings := range map[string][]string{
		"PEM text": inline(authority, node),
		"PEM":      append([]string{"ssl.keystore.type=PEM", "ssl.keystore.location=" + file("node.pem")(node.PEM(), nil)}, trustPEM...),
		"encrypted PEM": append([]string{
			"ssl.key.password=" + secret, "ssl.keystore.type=PEM", "ssl.keystore.location=" + file("encrypted.pem")(encrypted, nil),
		}, trustPEM...),
		"PKCS12, under the default type": {
			"ssl.keystore.password=" + secret, "ssl.keystore.location=" + file("node.p12")(node.PKCS12(secret)),
			"ssl.truststore.password=" + secret, "ssl.truststore.location=" + file("ca.p12")(authority.TrustStorePKCS12(secret)),
		},
		"JKS": {
			"ssl.keystore.password=" + secret, "ssl.key.password=" + secret + " of the key", "ssl.keystore.location=" + both,
			"listener.name.ssl.ssl.truststore.password=" + secret, "listener.name.ssl.ssl.truststore.location=" + both,
			"ssl.truststore.location=/overridden",
		},
	} {
		require.NoError(t, shakeHands(t, settings...), name)
		for _, setting := range settings {
			if strings.Contains(setting, "password=") {
				err := shakeHands(t, append(slices.Clone(settings), setting+"-wrong")...)
				require.ErrorContains(t, err, "password", "%s: %s", name, setting)
				assert.NotContains(t, err.Error(), secret)
			}
		}
	}
}

func TestANodeChecksTheCertificateOfAnother(t *testing.T) {
	authority, misnamed := identities(t, "elsewhere.invalid")
	other, named := identities(t, "127.0.0.1")
	const anyName = "ssl.endpoint.identification.algorithm="
	require.ErrorContains(t, shakeHands(t, inline(authority, misnamed)...), "127.0.0.1")
	require.NoError(t, shakeHands(t, append(inline(authority, misnamed), anyName)...))
	require.ErrorContains(t, shakeHands(t, append(inline(authority, named), anyName, "ssl.client.auth=none")...), "unknown authority")
	require.NoError(t, shakeHands(t, append(inline(other, named),
		"ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384")...))
	require.ErrorContains(t, shakeHands(t, append(inline(other, named), "ssl.cipher.suites=TLS_AES_256_GCM_SHA384")...), "ssl.cipher.suites")
}

var onSASL = []string{
	"listeners=SASL_PLAINTEXT://127.0.0.1:0", "inter.broker.listener.name=SASL_PLAINTEXT",
	"sasl.enabled.mechanisms=PLAIN", "sasl.mechanism.inter.broker.protocol=PLAIN",
}

const plainSetting = "listener.name.sasl_plaintext.plain.sasl.jaas.config="

func TestWhatWouldBeLessSafeThanItLooksStopsTheStart(t *testing.T) {
	authority, node := identities(t)
	sasl := func(settings ...string) []string {
		return slices.Concat(onSASL, []string{plainSetting + plainUsers()}, settings)
	}
	for want, settings := range map[string][]string{
		"sasl.kerberos.service.name is about security": {"sasl.kerberos.service.name=" + secret},
		"zookeeper.set.acl is about security":          {"zookeeper.set.acl=true"},
		"principal.builder.class is about security":    {"principal.builder.class=Mine"},
		"create.topic.policy.class.name is about":      {"create.topic.policy.class.name=Mine"},
		"Did you mean ssl.client.auth?":                {"ssl.client.aut=required"},
		"Did you mean authorizer.class.name?":          {"authoriser.class.name=x"},
		"handler.class is about security":              sasl("listener.name.sasl_plaintext.plain.sasl.server.callback.handler.class=Mine"),
		"there is no listener sasl.ssl":                {"listener.name.sasl.ssl.ssl.client.auth=required"},
		"cannot load a Java class":                     {"authorizer.class.name=Mine"},
		"write each as User:name":                      {"super.users=admin"},
		"with a listener and a mechanism in front":     {"sasl.jaas.config=" + plainUsers()},
		"is not filled in":                             {"ssl.key.password=${file:" + secret + "}"},
		"has GSSAPI":                                   onSASL[:2],
		"PLAIN needs its users":                        onSASL,
		"end with a semicolon":                         sasl(plainSetting + strings.TrimSuffix(plainUsers(), ";")),
		"its login module must be":                     sasl(plainSetting + scramUser("admin")),
		"must be one of: PLAIN":                        sasl("sasl.mechanism.inter.broker.protocol=SCRAM-SHA-256"),
		"needs a key and a certificate":                onSSL,
		"any public authority":                         slices.Concat(onSSL, inline(authority, node)[:2], []string{"ssl.client.auth=required"}),
		"does not match":                               slices.Concat(onSSL, inline(authority, node), inline(authority, &authority.Identity)[:1]),
		"is not name=value":                            {"ssl.key.password " + secret},
	} {
		_, _, err := load(nil, settings...)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), secret)
		}
	}
	cfg, _, err := load(nil, sasl("zookeeper.set.acl=false", `ssl.key.password=#"`+secret)...)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%+v", cfg), secret)
}

func TestUsersComeFromTheJAASFileOrAVariable(t *testing.T) {
	file := save(t, t.TempDir(), "jaas.conf", fmt.Appendf(nil, "KafkaServer { %s };\nsasl_plaintext.KafkaServer { %s };",
		plainUsers("other"), plainUsers("filed")))
	option := "KAFKA_OPTS=-Xmx1G -Djava.security.auth.login.config=" + file + " -Dx=y"
	for user, environment := range map[string][]string{
		"filed":    {option},
		"variable": {option, "KAFKA_LISTENER_NAME_SASL__PLAINTEXT_PLAIN_SASL_JAAS_CONFIG=" + plainUsers("variable")},
	} {
		_, node, err := load(environment, onSASL...)
		require.NoError(t, err)
		for _, tried := range []string{"other", "filed", "variable"} {
			session := node.Listener("SASL_PLAINTEXT", nil).Open(netip.IPv6Loopback())
			_, err := session.Handshake("PLAIN", false)
			require.NoError(t, err)
			_, _, err = session.Authenticate([]byte("\x00" + tried + "\x00" + passwordOf(tried)))
			assert.Equal(t, tried == user, err == nil, tried)
		}
	}
}

// serve runs one listener, whose requests go to handle.
func serve(t *testing.T, name string, loginTimeout time.Duration, handle func(*threads.Request), settings ...string) (string, *budget.Pool) {
	cfg, node, err := load(nil, settings...)
	require.NoError(t, err)
	bound, err := sockets.Bind(cfg.Listeners[:1])
	require.NoError(t, err)
	bound[0].Security = node.Listener(name, func() *metadata.Image { return nil })
	bound[0].Security.LoginTimeout = loginTimeout
	queue, memory := threads.NewRequestQueue(1), budget.NewPool(-1)
	t.Cleanup(threads.StartHandlers(queue, 1, handle).Stop)
	t.Cleanup(bound[0].Close)
	require.NoError(t, bound[0].Serve(cfg, queue, memory, nil))
	return bound[0].Address(), memory
}

func TestAStrangerThatSaysNothingIsClosed(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"SASL_PLAINTEXT": append([]string{plainSetting + plainUsers()}, onSASL...),
		"SSL":            slices.Concat(onSSL, inline(identities(t))),
	} {
		address, _ := serve(t, name, 10*time.Millisecond, nil, settings...)
		harness.Dial(t, address).RequireClosed()
	}
}

func TestAParkedRequestEndsWithItsTLSConnection(t *testing.T) {
	t.Parallel()
	authority, node := identities(t, "127.0.0.1")
	parked, park := context.WithCancel(harness.Context(t))
	address, memory := serve(t, "SSL", harness.Patience, func(r *threads.Request) {
		r.IfAbandoned(func() { r.Disconnect(io.EOF) })
		park()
	}, slices.Concat(onSSL, inline(authority, node))...)
	c := harness.Dial(t, address)
	c.Conn.Conn = tls.Client(c.Conn.Conn, (&stage{authority: authority}).tls())
	c.Post(3, &kmsg.SyncGroupRequest{GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberAssignment: make([]byte, 1<<20)}}})
	<-parked.Done()
	require.Positive(t, memory.Used())
	require.NoError(t, c.Close())
	harness.WaitFor(t, "the memory in use", 0, memory.Used)
}
