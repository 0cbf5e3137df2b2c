package topics

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

func (t *tool) create(ctx context.Context) error {
	topic, err := t.newTopic()
	if err != nil {
		return err
	}
	if strings.ContainsAny(t.topic, "._") {
		fmt.Fprintln(t.out, "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore ('_') could collide. "+
			"To avoid issues it is best to use either, but not both.")
	}
	request := &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: t.timeoutMillis(changePatience)}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Topics {
		if result.ErrorCode == kerr.TopicAlreadyExists.Code && t.ifNotExists {
			return nil
		}
		if err := cli.Refusal(result.ErrorCode, result.ErrorMessage); err != nil {
			return err
		}
	}
	fmt.Fprintf(t.out, "Created topic %s.\n", t.topic)
	return nil
}

func (t *tool) newTopic() (kmsg.CreateTopicsRequestTopic, error) {
	// -1 leaves the choice to the controller.
	topic := kmsg.CreateTopicsRequestTopic{Topic: t.topic, NumPartitions: -1, ReplicationFactor: -1}
	if t.given("partitions") {
		if topic.NumPartitions = t.partitions; t.partitions < 1 {
			return topic, badArgument("The partitions must be greater than 0")
		}
	}
	if t.given("replication-factor") {
		if topic.ReplicationFactor = int16(t.replicationFactor); t.replicationFactor < 1 || t.replicationFactor > math.MaxInt16 {
			return topic, badArgument("The replication factor must be between 1 and 32767 inclusive")
		}
	}
	for _, pair := range t.configs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return topic, badArgument(`requirement failed: Invalid topic config: all configs to be added must be in the format "key=val".`)
		}
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: strings.TrimSpace(name), Value: new(strings.TrimSpace(value))})
	}
	assignment, err := t.parseAssignment()
	for partition, replicas := range assignment {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(partition), Replicas: replicas})
	}
	return topic, err
}

// parseAssignment reads 1:2,2:3 as two partitions of two replicas.
func (t *tool) parseAssignment() ([][]int32, error) {
	if !t.given("replica-assignment") {
		return nil, nil
	}
	var assignment [][]int32
	for partition, list := range strings.Split(t.assignment, ",") {
		var replicas []int32
		for written := range strings.SplitSeq(list, ":") {
			id, err := strconv.ParseInt(strings.TrimSpace(written), 10, 32)
			if err != nil {
				return nil, badArgument(fmt.Sprintf("%q is not a broker id. Put : between a partition's brokers and , between partitions", written))
			}
			if slices.Contains(replicas, int32(id)) {
				return nil, badArgument(fmt.Sprintf("Partition replica lists may not contain duplicate entries: %d", id))
			}
			replicas = append(replicas, int32(id))
		}
		if partition > 0 && len(replicas) != len(assignment[0]) {
			return nil, badArgument(fmt.Sprintf("Partition %d has different replication factor: [%s]", partition, join(replicas, ", ")))
		}
		assignment = append(assignment, replicas)
	}
	return assignment, nil
}

func (t *tool) alter(ctx context.Context) error {
	assignment, err := t.parseAssignment()
	if err != nil {
		return err
	}
	topics, err := t.find(ctx, !t.ifExists)
	if len(topics) == 0 {
		return err
	}
	request := &kmsg.CreatePartitionsRequest{TimeoutMillis: t.timeoutMillis(changePatience)}
	for _, topic := range topics {
		grown := kmsg.CreatePartitionsRequestTopic{Topic: *topic.Topic, Count: t.partitions}
		if assignment != nil {
			grown.Assignment = []kmsg.CreatePartitionsRequestTopicAssignment{} // null would let the controller choose
		}
		// The flag lists every partition, and the request only the new ones.
		for _, replicas := range assignment[min(len(topic.Partitions), len(assignment)):] {
			grown.Assignment = append(grown.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: replicas})
		}
		request.Topics = append(request.Topics, grown)
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Topics {
		err = errors.Join(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	return err
}

func (t *tool) delete(ctx context.Context) error {
	topics, err := t.find(ctx, !t.ifExists)
	if len(topics) == 0 {
		return err
	}
	request := &kmsg.DeleteTopicsRequest{TimeoutMillis: t.timeoutMillis(changePatience)}
	for _, topic := range topics {
		request.TopicNames = append(request.TopicNames, *topic.Topic)
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: topic.Topic})
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Topics {
		err = errors.Join(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	return err
}
