package security

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"glassbroker/internal/certs"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Every password and key here has this in it, so that one search finds any that leaks.
const secret = "s3cr3t"

func passwordOf(user string) string { return secret + " of #" + user }

func plainUsers(users ...string) string {
	line := fmt.Sprintf("org.apache.kafka.common.security.plain.PlainLoginModule required username=admin password=%q", passwordOf("admin"))
	for _, user := range append(users, "admin") {
		line += fmt.Sprintf(" user_%s=%q", user, passwordOf(user))
	}
	return line + ";"
}

func scramUser(user string) string {
	return fmt.Sprintf("org.apache.kafka.common.security.scram.ScramLoginModule required username=%q password=%q;", user, passwordOf(user))
}

// stage is a cluster with a listener of each protocol. Its PLAINTEXT one is a super user's, for setting things up.
type stage struct {
	*cluster.Cluster
	authority *certs.Authority
	addresses map[string][]string // by listener, then in the order of the brokers
}

var listeners = []string{"SSL", "SASL_PLAINTEXT", "SASL_SSL"}

func newStage(t *testing.T, spec cluster.Spec, users ...string) *stage {
	authority, err := certs.NewAuthority("test")
	require.NoError(t, err)
	node, err := authority.Issue("admin", "127.0.0.1")
	require.NoError(t, err)
	keys, err := node.PKCS12(secret)
	require.NoError(t, err)
	folder := t.TempDir()
	settings := map[string]string{
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:SASL_PLAINTEXT",
		"ssl.keystore.type":              "PKCS12", "ssl.keystore.location": save(t, folder, "node.p12", keys), "ssl.keystore.password": secret,
		"ssl.truststore.type": "PEM", "ssl.truststore.location": save(t, folder, "ca.pem", authority.CertificatePEM()),
		"ssl.client.auth": "required", "ssl.principal.mapping.rules": "RULE:^CN=([a-zA-Z]+)$/$1/L",

		"sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256", "sasl.mechanism.controller.protocol": "PLAIN",
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users": "User:ANONYMOUS;User:admin",
	}
	for _, listener := range []string{"sasl_plaintext", "sasl_ssl", "controller"} {
		settings["listener.name."+listener+".plain.sasl.jaas.config"] = plainUsers(users...)
		settings["listener.name."+listener+".scram-sha-256.sasl.jaas.config"] = scramUser("admin")
	}
	maps.Copy(settings, spec.Settings)
	spec.Settings = settings
	s := &stage{Cluster: harness.New(t, spec), authority: authority, addresses: map[string][]string{}}
	var ports cluster.Ports
	t.Cleanup(ports.Release)
	for _, broker := range s.Brokers {
		for _, listener := range listeners {
			port, err := ports.Reserve()
			require.NoError(t, err)
			s.addresses[listener] = append(s.addresses[listener], cluster.Loopback(port))
			broker.Settings["listeners"] += "," + listener + "://" + cluster.Loopback(port)
		}
	}
	s.addresses["CONTROLLER"] = []string{s.Brokers[0].ControllerAddress}
	return s
}

func (s *stage) start(t *testing.T) *stage {
	require.NoError(t, s.Start(harness.Context(t)))
	return s
}

func save(t *testing.T, folder, name string, data []byte) string {
	path := filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func (s *stage) admin(t *testing.T) *harness.Conn { return harness.Dial(t, s.Brokers[0].Address) }

// dial connects to a listener of the first broker, and does not log in.
func (s *stage) dial(t *testing.T, listener string, certificates ...tls.Certificate) *harness.Conn {
	c := harness.Dial(t, s.addresses[listener][0])
	if strings.HasSuffix(listener, "SSL") {
		c.Conn.Conn = tls.Client(c.Conn.Conn, s.tls(certificates...))
	}
	return c
}

func (s *stage) tls(certificates ...tls.Certificate) *tls.Config {
	return &tls.Config{RootCAs: s.authority.Pool(), ServerName: "127.0.0.1", Certificates: certificates}
}

func (s *stage) as(t *testing.T, listener, user string) *harness.Conn {
	c := s.dial(t, listener)
	harness.OK(t, logIn(c, withPlain(user, passwordOf(user))).ErrorCode)
	return c
}

func withPlain(user, password string) sasl.Mechanism {
	return plain.Auth{User: user, Pass: password}.AsMechanism()
}

func withSCRAM(user, password string) sasl.Mechanism {
	return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
}

// logIn returns the last response. The client's half of each mechanism is franz-go's.
func logIn(c *harness.Conn, mechanism sasl.Mechanism) *kmsg.SASLAuthenticateResponse {
	harness.OK(c.T, harness.Ask(c, 1, &kmsg.SASLHandshakeRequest{Mechanism: mechanism.Name()}).ErrorCode)
	session, token, err := mechanism.Authenticate(context.Background(), "")
	require.NoError(c.T, err)
	for {
		response := harness.Ask(c, 2, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: token})
		if response.ErrorCode != 0 {
			return response
		}
		var done bool
		done, token, err = session.Challenge(response.SASLAuthBytes)
		require.NoError(c.T, err)
		if done {
			return response
		}
	}
}

func newPassword(t *testing.T, user, password string) kmsg.AlterUserSCRAMCredentialsRequestUpsertion {
	salted, err := pbkdf2.Key(sha256.New, password, []byte("salt"), 4096, sha256.Size)
	require.NoError(t, err)
	return kmsg.AlterUserSCRAMCredentialsRequestUpsertion{Name: user, Mechanism: 1, Iterations: 4096, Salt: []byte("salt"), SaltedPassword: salted}
}

// setPassword returns once the first broker has heard of the user.
func setPassword(c *harness.Conn, t *testing.T, user string) {
	request := &kmsg.AlterUserSCRAMCredentialsRequest{Upsertions: []kmsg.AlterUserSCRAMCredentialsRequestUpsertion{newPassword(t, user, passwordOf(user))}}
	harness.OK(t, harness.Ask(c, 0, request).Results[0].ErrorCode)
	harness.Wait(t, func() error { return kerr.ErrorForCode(describeUser(c, user).ErrorCode) })
}

func describeUser(c *harness.Conn, user string) kmsg.DescribeUserSCRAMCredentialsResponseResult {
	request := &kmsg.DescribeUserSCRAMCredentialsRequest{Users: []kmsg.DescribeUserSCRAMCredentialsRequestUser{{Name: user}}}
	return harness.Ask(c, 0, request).Results[0]
}

// acl reads "Read topic orders", "Alter cluster" or "Write topic ord*", which is a prefix.
func acl(user, right string) kmsg.CreateACLsRequestCreation {
	words := append(strings.Fields(right), "kafka-cluster")
	operation, _ := kmsg.ParseACLOperation(words[0])
	kind, _ := kmsg.ParseACLResourceType(words[1])
	created := kmsg.CreateACLsRequestCreation{
		ResourceType: kind, ResourceName: words[2], ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
		Principal: "User:" + user, Host: "*", Operation: operation, PermissionType: kmsg.ACLPermissionTypeAllow,
	}
	if prefix, isPrefix := strings.CutSuffix(words[2], "*"); isPrefix && prefix != "" {
		created.ResourceName = prefix
		created.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed
	}
	return created
}

func anyACL() *kmsg.DescribeACLsRequest {
	return &kmsg.DescribeACLsRequest{
		ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
	}
}

func countACLs(c *harness.Conn, filter *kmsg.DescribeACLsRequest) (count int) {
	for _, resource := range harness.Ask(c, 3, filter).Resources {
		count += len(resource.ACLs)
	}
	return count
}

// addACLs returns once the broker has heard of them. All must be new.
func addACLs(c *harness.Conn, acls ...kmsg.CreateACLsRequestCreation) {
	before := countACLs(c, anyACL())
	for _, result := range harness.Ask(c, 3, &kmsg.CreateACLsRequest{Creations: acls}).Results {
		harness.OK(c.T, result.ErrorCode)
	}
	harness.WaitFor(c.T, "the number of ACLs", before+len(acls), func() int { return countACLs(c, anyACL()) })
}

func deleteACLsOf(user string) *kmsg.DeleteACLsRequest {
	return &kmsg.DeleteACLsRequest{Filters: []kmsg.DeleteACLsRequestFilter{{
		ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny, Principal: new("User:" + user),
		Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
	}}}
}
