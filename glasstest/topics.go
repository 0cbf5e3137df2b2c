package glasstest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// CreateTopic creates a topic with a replica on each running broker, up to three, and
// returns when each of its partitions has a leader.
func (c *Cluster) CreateTopic(name string, partitions int32) {
	c.t.Helper()
	c.must(c.askForTopic(name, partitions))
	c.awaitEach(func(ctx context.Context, address string) error {
		metadata, err := probe.Metadata(ctx, address, name)
		if err != nil {
			return err
		}
		known := metadata.Topics[0].Partitions
		if len(known) == 0 || slices.ContainsFunc(known, func(p kmsg.MetadataResponseTopicPartition) bool { return p.Leader < 0 }) {
			return fmt.Errorf("%s does not know a leader for each partition of %s", address, name)
		}
		return nil
	})
}

func (c *Cluster) askForTopic(name string, partitions int32) error {
	running := c.running()
	if len(running) == 0 {
		return errors.New("a topic cannot be created while every broker is stopped")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: int16(min(3, len(running)))}
	request := &kmsg.CreateTopicsRequest{Version: 4, TimeoutMillis: int32(patience.Milliseconds()), Topics: []kmsg.CreateTopicsRequestTopic{topic}}
	response, err := cluster.Request(ctx, running[0].address, request)
	if err != nil {
		return err
	}
	result := response.(*kmsg.CreateTopicsResponse).Topics[0]
	err = kerr.ErrorForCode(result.ErrorCode)
	if err != nil && result.ErrorMessage != nil {
		err = errors.New(*result.ErrorMessage)
	}
	if err != nil {
		return fmt.Errorf("topic %q was not created: %w", name, err)
	}
	return nil
}
