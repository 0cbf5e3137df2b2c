//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const scramLogin = `org.apache.kafka.common.security.scram.ScramLoginModule required username="%s" password="%[1]s-secret";`

// overSASLSSL runs a test on three nodes whose clients and followers log in with SCRAM over
// TLS, and whose controllers know each other by certificate. The client has only the ACLs of
// a producer and a consumer. The test looks on through a plaintext listener.
func overSASLSSL(t *testing.T, test func(*stage)) {
	t.Run("three nodes over SASL_SSL", func(t *testing.T) {
		folder, glass := t.TempDir(), harness.Glass(t)
		harness.Run(t, "", glass, "certs", "--dir", folder, "node=127.0.0.1")
		authority := filepath.Join(folder, "ca.pem")
		c := newCluster(t, 3)
		bootstrap := secure(t, c, folder)
		require.NoError(t, c.Start(harness.Context(t)))

		administer := func(arguments ...string) {
			harness.Run(t, "", glass, append(arguments, "--bootstrap-server", c.Brokers[0].Address)...)
		}
		for _, user := range []string{"node", "shop"} {
			administer("configs", "--alter", "--user", user, "--add-config", "SCRAM-SHA-512=[password="+user+"-secret]")
		}
		administer("acls", "--add", "--allow-principal", "User:shop", "--producer", "--consumer", "--topic", "orders", "--group", "shipping")
		for _, broker := range c.Brokers {
			conn := harness.Dial(t, broker.Address)
			harness.WaitFor(t, "the resources with ACLs", 2, func() int {
				return len(harness.Ask(conn, 2, &kmsg.DescribeACLsRequest{
					ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
					Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
				}).Resources)
			})
		}

		spring, err := json.Marshal(map[string]string{
			"spring.kafka.security.protocol":                  "SASL_SSL",
			"spring.kafka.properties.sasl.mechanism":          "SCRAM-SHA-512",
			"spring.kafka.properties.sasl.jaas.config":        fmt.Sprintf(scramLogin, "shop"),
			"spring.kafka.properties.ssl.truststore.type":     "PEM",
			"spring.kafka.properties.ssl.truststore.location": authority,
		})
		require.NoError(t, err)
		test(&stage{T: t, cluster: c, bootstrap: bootstrap, variables: []string{
			"CLIENT_USER=shop", "CLIENT_PASSWORD=shop-secret", "CLIENT_AUTHORITY=" + authority, "SPRING_APPLICATION_JSON=" + string(spring),
		}})
	})
}

// secure gives each node a SASL_SSL listener, and returns their addresses.
func secure(t *testing.T, c *cluster.Cluster, certificates string) string {
	var ports cluster.Ports
	t.Cleanup(ports.Release)
	var addresses []string
	for _, node := range c.Nodes() {
		port, err := ports.Reserve()
		require.NoError(t, err)
		addresses = append(addresses, cluster.Loopback(port))
		node.Settings["listeners"] += ",SASL_SSL://" + cluster.Loopback(port)
		maps.Copy(node.Settings, map[string]string{
			"listener.security.protocol.map":       "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:SSL",
			"inter.broker.listener.name":           "SASL_SSL",
			"sasl.enabled.mechanisms":              "SCRAM-SHA-512",
			"sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",

			"listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": fmt.Sprintf(scramLogin, "node"),
			"listener.name.controller.ssl.client.auth":              "required",

			"ssl.keystore.type": "PEM", "ssl.keystore.location": filepath.Join(certificates, "node.pem"),
			"ssl.truststore.type": "PEM", "ssl.truststore.location": filepath.Join(certificates, "ca.pem"),

			"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"super.users":           "User:node;User:CN=node;User:ANONYMOUS",
		})
	}
	return strings.Join(addresses, ",")
}
