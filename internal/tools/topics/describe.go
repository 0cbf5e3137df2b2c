package topics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

const (
	withOverrides   = "topics-with-overrides"
	underReplicated = "under-replicated-partitions"
	unavailable     = "unavailable-partitions"
	underMinISR     = "under-min-isr-partitions"
	atMinISR        = "at-min-isr-partitions"
)

func (t *tool) describe(ctx context.Context) error {
	topics, err := t.find(ctx, !t.ifExists)
	if len(topics) == 0 {
		return err
	}
	var names []string
	for _, topic := range topics {
		names = append(names, *topic.Topic)
	}
	configs, err := kadm.NewClient(t.client).DescribeTopicConfigs(ctx, names...)
	if err != nil {
		return err
	}
	partitions, err := t.partitionsOf(ctx, topics)
	if err != nil {
		return err
	}
	moves := t.reassignments(ctx)
	for _, topic := range topics {
		config, err := configs.On(*topic.Topic, nil)
		if err := errors.Join(err, config.Err); err != nil {
			return err
		}
		t.printTopic(topic, partitions[*topic.Topic], config.Configs, moves[*topic.Topic])
	}
	return nil
}

type reassignment = kmsg.ListPartitionReassignmentsResponseTopicPartition

// reassignments is the one question here that only the controller can answer.
// People describe topics most when the cluster is in trouble, so the rest is
// printed even if there is no controller.
func (t *tool) reassignments(ctx context.Context) map[string]map[int32]*reassignment {
	ctx, cancel := context.WithTimeout(ctx, 2*describePatience)
	defer cancel()
	response, err := (&kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: t.timeoutMillis(describePatience)}).RequestWith(ctx, t.client)
	if err == nil {
		err = cli.Refusal(response.ErrorCode, response.ErrorMessage)
	}
	if err != nil {
		cli.Log(t.errOut, "WARN", "The controller did not answer, so reassignments are not shown: %s", cli.Exception(err, ""))
		return nil
	}
	moves := map[string]map[int32]*reassignment{}
	for _, topic := range response.Topics {
		moves[topic.Topic] = map[int32]*reassignment{}
		for _, partition := range topic.Partitions {
			moves[topic.Topic][partition.Partition] = &partition
		}
	}
	return moves
}

func (t *tool) printTopic(topic kmsg.MetadataResponseTopic, partitions []partitionState, configs []kadm.Config, moves map[int32]*reassignment) {
	slices.SortStableFunc(configs, func(a, b kadm.Config) int { return cmp.Compare(javaBucket(a.Key), javaBucket(b.Key)) })
	var overrides []string
	minISR := 1
	for _, config := range configs {
		if config.Source != kmsg.ConfigSourceDefaultConfig {
			overrides = append(overrides, config.Key+"="+config.MaybeValue())
		}
		if config.Key == "min.insync.replicas" {
			minISR, _ = strconv.Atoi(config.MaybeValue())
		}
	}
	filtered := slices.ContainsFunc([]string{underReplicated, unavailable, underMinISR, atMinISR}, t.given)
	if !filtered && len(partitions) > 0 && (overrides != nil || !t.given(withOverrides)) {
		fmt.Fprintf(t.out, "Topic: %s\tTopicId: %s\tPartitionCount: %d\tReplicationFactor: %d\tConfigs: %s\n", *topic.Topic,
			metadata.UUID(topic.TopicID), len(partitions), replicationFactor(partitions[0], moves[0]), strings.Join(overrides, ","))
	}
	if t.given(withOverrides) {
		return
	}
	for _, partition := range partitions {
		move, inSync, leaderless := moves[partition.Partition], len(partition.ISR), partition.LeaderID < 0
		if !filtered ||
			t.given(underReplicated) && inSync < replicationFactor(partition, move) ||
			t.given(unavailable) && leaderless ||
			t.given(underMinISR) && (leaderless || inSync < minISR) ||
			t.given(atMinISR) && inSync == minISR {
			t.printPartition(*topic.Topic, partition, move)
		}
	}
}

func (t *tool) printPartition(topic string, partition partitionState, move *reassignment) {
	leader, moving := "none", ""
	if partition.LeaderID >= 0 {
		leader = strconv.Itoa(int(partition.LeaderID))
	}
	if move != nil {
		moving = fmt.Sprintf("\tAdding Replicas: %s\tRemoving Replicas: %s", join(move.AddingReplicas, ","), join(move.RemovingReplicas, ","))
	}
	fmt.Fprintf(t.out, "\tTopic: %s\tPartition: %d\tLeader: %s\tReplicas: %s\tIsr: %s%s\tElr: %s\tLastKnownElr: %s\n",
		topic, partition.Partition, leader, join(partition.Replicas, ","), join(partition.ISR, ","), moving,
		joinIfKnown(partition.EligibleLeaderReplicas), joinIfKnown(partition.LastKnownELR))
}

func joinIfKnown(ids []int32) string {
	if ids == nil {
		return "N/A"
	}
	return join(ids, ",")
}

// replicationFactor does not count replicas that a reassignment is still adding.
func replicationFactor(partition partitionState, move *reassignment) int {
	if move != nil {
		return len(move.Replicas) - len(move.AddingReplicas)
	}
	return len(partition.Replicas)
}

// javaBucket is where a HashMap of 64 buckets keeps a name, which is the order
// in which Kafka's tool prints a topic's settings.
func javaBucket(name string) uint32 {
	var hash uint32
	for _, letter := range name {
		hash = 31*hash + uint32(letter)
	}
	return (hash ^ hash>>16) % 64
}

func join(ids []int32, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", separator)
}
