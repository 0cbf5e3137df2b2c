//go:build external

package docker

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestTheToolsOfHealthChecksPrintWhatKafkasDo(t *testing.T) {
	t.Parallel()
	server := "--bootstrap-server=" + harness.Broker(t).Address
	assert.Equal(t, harness.Run(t, "", harness.KafkaTool(t, "cluster"), "cluster-id", server),
		harness.Run(t, "", harness.Glass(t), "cluster", "cluster-id", server))

	// Ours leaves out the APIs that are not served, and what is usable depends on the client.
	incidental := regexp.MustCompile(`\t.*UNSUPPORTED,?\n| \[usable: \d+\],?`)
	assert.Equal(t, incidental.ReplaceAllString(harness.Run(t, "", harness.KafkaTool(t, "broker-api-versions"), server), ""),
		incidental.ReplaceAllString(harness.Run(t, "", harness.Glass(t), "broker-api-versions", server), ""))
}

func TestAHealthCheckPassesWhereTheHostsAddressLeadsNowhere(t *testing.T) {
	t.Parallel()
	forTheHost, _ := withTheHostsListener(t)
	assert.Contains(t, harness.Run(t, "", harness.Glass(t), "broker-api-versions", "--bootstrap-server", forTheHost), "-> ERROR:")
	assert.Contains(t, harness.Run(t, "", harness.Glass(t), "cluster", "cluster-id", "--bootstrap-server", forTheHost), "Cluster ID: ")
}

// withTheHostsListener starts a broker as a container sees it. The listener for the
// host advertises a port that is closed here.
func withTheHostsListener(t *testing.T) (forTheHost, forContainers string) {
	free := harness.New(t, cluster.Spec{Brokers: 2, Controllers: 1}).Addresses()
	forTheHost, closed := free[0], free[1]
	c := harness.New(t, cluster.Spec{})
	node := c.Node(1)
	node.Settings["listeners"] += ",HOST://" + forTheHost
	node.Settings["advertised.listeners"] = "PLAINTEXT://" + node.Address + ",HOST://" + closed
	node.Settings["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT"
	require.NoError(t, c.Start(harness.Context(t)))
	return forTheHost, node.Address
}
