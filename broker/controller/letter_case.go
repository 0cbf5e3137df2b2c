package controller

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// ownTopics need their folders whether or not the image has them yet.
var ownTopics = []string{"__cluster_metadata", metadata.OffsetsTopic, metadata.TransactionStateTopic}

// checkCase keeps a topic off a broker whose disk cannot tell its folders from another
// topic's. Orders and orders are two topics, but to a Mac's disk Orders-0 is orders-0.
//
// Kafka has no such check.
func (d *Decision) checkCase(topic string, assignments ...[]int32) error {
	brokers := only(slices.Concat(assignments...), func(id int32) bool { return d.Image.Brokers[id].IgnoresCase })
	if len(brokers) == 0 {
		return nil
	}
	for _, other := range slices.Concat(ownTopics, d.Image.TopicNames()) {
		if other != topic && strings.EqualFold(other, topic) {
			return wire.Errorf(kerr.InvalidTopicException, "Topic '%s' collides with topic '%s': the disk of broker %d ignores case, "+
				"so their partitions would share folders. Use another name, or put log.dirs on a case-sensitive volume.", topic, other, brokers[0])
		}
	}
	return nil
}
