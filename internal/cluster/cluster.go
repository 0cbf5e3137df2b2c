// Package cluster runs a Kafka cluster of real processes on loopback, made of
// this broker or of Apache Kafka, and does to its nodes what happens to servers:
// they are stopped, killed, frozen and wiped.
//
// The lab runner starts its nodes from bash, and shares the rest: Ports, the
// settings of a Place, and the Probe that tells when a node is ready.
package cluster

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"
)

// firstControllerID keeps the ids of separate controllers apart from brokers'.
const firstControllerID = 101

// Spec describes a cluster.
type Spec struct {
	// Dir gets a folder for each node, with its settings, data and logs.
	Dir string

	// Glass is the path of the glass binary. If KafkaHome is set instead, the
	// nodes are Apache Kafka.
	Glass     string
	KafkaHome string

	// Brokers are numbered from 1. There is one if this is 0.
	Brokers int
	// Controllers are processes of their own, numbered from 101. Without them,
	// and without ZooKeeper, every broker is a voter too.
	Controllers int
	// ZooKeeper is the zookeeper.connect of an ensemble that is already running.
	ZooKeeper string

	// Racks are dealt to the brokers in turn.
	Racks []string
	// Metrics gives each node a metrics.address.
	Metrics bool
	// Settings go to every node, and win over the ones worked out here.
	Settings map[string]string
}

// Cluster is a set of nodes, running or not.
type Cluster struct {
	Spec        Spec
	Brokers     []*Node
	Controllers []*Node // the voters: separate nodes, the brokers themselves, or none on ZooKeeper

	clusterID string // for formatting Apache Kafka; this broker chooses its own
	ports     Ports
}

// New lays a cluster out and starts nothing, so that nodes' settings and folders
// can be changed first.
func New(spec Spec) (*Cluster, error) {
	spec.Brokers = max(spec.Brokers, 1)
	switch {
	case spec.Dir == "":
		return nil, errors.New("a cluster needs a folder")
	case (spec.Glass == "") == (spec.KafkaHome == ""):
		return nil, errors.New("a cluster needs either the glass binary or Kafka's home")
	case spec.ZooKeeper != "" && spec.Controllers > 0:
		return nil, errors.New("a cluster on ZooKeeper has no separate controllers")
	}
	c := &Cluster{Spec: spec, clusterID: newClusterID()}
	if err := c.layOut(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// newClusterID starts with a letter, so that no command takes it for a flag.
func newClusterID() string {
	var id [16]byte
	rand.Read(id[1:])
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// Start starts every node that is not running, all at once, since a voter cannot
// get ready alone. It returns once every broker knows all the others.
func (c *Cluster) Start(ctx context.Context) error {
	for _, node := range c.Nodes() {
		if node.Running() {
			continue
		}
		if err := node.Launch(ctx); err != nil {
			return err
		}
	}
	for _, node := range c.Nodes() {
		if err := node.awaitReady(ctx, c.Brokers); err != nil {
			return err
		}
	}
	return nil
}

// Nodes returns the brokers, then the separate controllers.
func (c *Cluster) Nodes() []*Node {
	if c.Spec.Controllers == 0 {
		return c.Brokers
	}
	return slices.Concat(c.Brokers, c.Controllers)
}

// Node returns the node with an id, or nil.
func (c *Cluster) Node(id int32) *Node {
	for _, node := range c.Nodes() {
		if node.ID == id {
			return node
		}
	}
	return nil
}

// Addresses returns the address of every broker, for bootstrap.servers.
func (c *Cluster) Addresses() []string {
	var addresses []string
	for _, broker := range c.Brokers {
		addresses = append(addresses, broker.Address)
	}
	return addresses
}

// Close kills the nodes and gives up their ports. It leaves their folders.
func (c *Cluster) Close() {
	for _, node := range c.Nodes() {
		node.Kill()
	}
	c.ports.Release()
}

// Wait calls check until it returns nil. If ctx ends first, the error says what
// check last complained of.
func Wait(ctx context.Context, check func() error) error {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pause):
		}
	}
}
