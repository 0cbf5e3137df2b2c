package main

import (
	"crypto/tls"
	"maps"
	"os"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/certs"
	"glassbroker/internal/cluster"
)

// setup is a kind of cluster, the same for both sides.
type setup struct {
	nodes    int
	settings map[string]string // beside the common ones
	tls      bool              // clients use a second listener, which is encrypted
}

var (
	oneNode    = &setup{nodes: 1}
	threeNodes = &setup{nodes: 3}
	overTLS    = &setup{nodes: 1, tls: true}
	// A topic's own flush.messages would not reach __transaction_state.
	nobodySyncs = &setup{nodes: 1, settings: map[string]string{
		"log.flush.interval.messages":              string(neverSync),
		"transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr":            "1",
	}}
	withAuthorizer = &setup{nodes: 1, settings: map[string]string{
		"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"allow.everyone.if.no.acl.found": "true",
	}}
)

var commonSettings = map[string]string{
	// Kafka's defaults are small fixed buffers, and ours leave the size to the kernel.
	"socket.send.buffer.bytes":            "-1",
	"socket.receive.buffer.bytes":         "-1",
	"replica.socket.receive.buffer.bytes": "-1",
	// One run's files must not reach the disk during the next. Kafka deletes nothing until its first delay is over.
	"log.initial.task.delay.ms":        "0",
	"log.segment.delete.delay.ms":      "0",
	"group.initial.rebalance.delay.ms": "0",
}

// layOut replaces the cluster with a blank one that has not started.
func (c *contender) layOut(s *setup) (err error) {
	c.stop()
	c.spec.Brokers, c.spec.Settings = s.nodes, maps.Clone(commonSettings)
	maps.Copy(c.spec.Settings, s.settings)
	if c.cluster, err = cluster.New(c.spec); err != nil {
		return err
	}
	c.setup, c.reach = s, []kgo.Opt{kgo.SeedBrokers(c.cluster.Addresses()...)}
	if s.tls {
		return c.addTLSListener()
	}
	return nil
}

// addTLSListener leaves the version and the cipher to each side's defaults.
func (c *contender) addTLSListener() error {
	authority, err := certs.NewAuthority("bench")
	if err != nil {
		return err
	}
	identity, err := authority.Issue("broker", "127.0.0.1")
	if err != nil {
		return err
	}
	port, err := c.ports.Reserve()
	if err != nil {
		return err
	}
	node, address := c.cluster.Brokers[0], cluster.Loopback(port)
	keyStore := filepath.Join(node.Dir, "broker.pem")
	node.Settings["listeners"] += ",SSL://" + address
	maps.Copy(node.Settings, map[string]string{
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL",
		"ssl.keystore.type":              "PEM",
		"ssl.keystore.location":          keyStore,
	})
	c.reach = []kgo.Opt{kgo.SeedBrokers(address), kgo.DialTLSConfig(&tls.Config{RootCAs: authority.Pool()})}
	if err := os.MkdirAll(node.Dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(keyStore, identity.PEM(), 0o600)
}
