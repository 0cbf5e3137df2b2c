package controller

import (
	"sync/atomic"

	"glassbroker/broker/metadata"
)

// elections counts the leaders that this node has chosen from outside the ISR.
type elections struct {
	eligible, unclean atomic.Int64
}

// countElections follows a commit. Each election has left an event that names its kind.
func (c *Controller) countElections(committed *Decision) {
	for _, event := range committed.Events {
		switch event.Kind {
		case "eligible-leader-elected":
			c.elections.eligible.Add(1)
		case "unclean-leader-elected":
			c.elections.unclean.Add(1)
		}
	}
}

// Metrics is what a controller has counted, and what it sees of the cluster.
//
// In Kafka: ControllerMetadataMetrics and QuorumControllerMetrics. Lab 21.
type Metrics struct {
	EligibleElections, UncleanElections int64

	// The rest is known only while the controller is active.
	Active                       bool
	ActiveBrokers, FencedBrokers int
	Topics, Partitions           int
	Offline                      int // partitions with no leader
	Imbalanced                   int // partitions that their preferred replica does not lead
}

// Metrics reads the latest image, so it never waits for the controller's thread.
func (c *Controller) Metrics() Metrics {
	metrics := Metrics{EligibleElections: c.elections.eligible.Load(), UncleanElections: c.elections.unclean.Load()}
	image := c.Image()
	if image == nil {
		return metrics
	}
	metrics.Active = true
	metrics.ActiveBrokers = len(image.AliveBrokers())
	metrics.FencedBrokers = len(image.Brokers) - metrics.ActiveBrokers
	metrics.Topics = len(image.Topics)
	for _, state := range image.Partitions() {
		metrics.Partitions++
		if state.Leader == metadata.NoLeader {
			metrics.Offline++
		}
		if state.Leader != state.Replicas[0] {
			metrics.Imbalanced++
		}
	}
	return metrics
}
