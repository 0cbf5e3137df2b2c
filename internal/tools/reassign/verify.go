package reassign

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"

	"glassbroker/broker/metadata"
)

func (t *tool) verify(ctx context.Context) error {
	wanted, err := readPlan(t.planFile)
	if err != nil {
		return err
	}
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	topics, err := t.admin.ListTopicsWithInternal(ctx, wanted.topics()...)
	if err != nil {
		return err
	}
	fmt.Fprintln(t.out, "Status of partition reassignment:")
	for _, p := range wanted {
		replicas := topics[p.Topic].Partitions[*p.Partition].Replicas
		if _, moving := moves[p.id()]; moving {
			fmt.Fprintf(t.out, "Reassignment of partition %s is still in progress.\n", p.id())
		} else if slices.Equal(replicas, p.Replicas) {
			fmt.Fprintf(t.out, "Reassignment of partition %s is completed.\n", p.id())
		} else {
			fmt.Fprintf(t.out, "There is no active reassignment of partition %s, but replica set is %s rather than %s.\n",
				p.id(), commas(replicas), commas(p.Replicas))
		}
	}
	fmt.Fprintln(t.out)
	if len(moves) > 0 {
		return nil
	}
	return t.clearThrottles(ctx, wanted)
}

func (t *tool) list(ctx context.Context) error {
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	if len(moves) == 0 {
		fmt.Fprintln(t.out, "No partition reassignments found.")
		return nil
	}
	fmt.Fprintln(t.out, "Current partition reassignments:")
	for _, tp := range slices.SortedFunc(maps.Keys(moves), metadata.TopicPartition.Compare) {
		line := fmt.Sprintf("%s: replicas: %s.", tp, commas(moves[tp].Replicas))
		if adding := moves[tp].AddingReplicas; len(adding) > 0 {
			line += " adding: " + commas(adding) + "."
		}
		if removing := moves[tp].RemovingReplicas; len(removing) > 0 {
			line += " removing: " + commas(removing) + "."
		}
		fmt.Fprintln(t.out, line)
	}
	return nil
}

// clearThrottles removes what Apache Kafka's --throttle leaves on its own brokers.
// This tool sets none, but a throttle left behind would slow ordinary replication.
func (t *tool) clearThrottles(ctx context.Context, moved plan) error {
	if t.leaveThrottles {
		return nil
	}
	cluster, err := t.admin.Metadata(ctx, moved.topics()...)
	if err != nil {
		return err
	}
	brokers := slices.Sorted(slices.Values(cluster.Brokers.NodeIDs()))
	fmt.Fprintf(t.out, "Clearing broker-level throttles on broker%s %s\n", plural(brokers), commas(brokers))
	if err := firstRefusal(t.admin.AlterBrokerConfigs(ctx, removals("leader.replication.throttled.rate",
		"follower.replication.throttled.rate", "replica.alter.log.dirs.io.max.bytes.per.second"), brokers...)); err != nil {
		return err
	}
	fmt.Fprintf(t.out, "Clearing topic-level throttles on topic%s %s\n", plural(moved.topics()), commas(moved.topics()))
	return firstRefusal(t.admin.AlterTopicConfigs(ctx,
		removals("leader.replication.throttled.replicas", "follower.replication.throttled.replicas"), moved.topics()...))
}

func removals(names ...string) (changes []kadm.AlterConfig) {
	for _, name := range names {
		changes = append(changes, kadm.AlterConfig{Op: kadm.DeleteConfig, Name: name})
	}
	return changes
}

func firstRefusal(responses kadm.AlterConfigsResponses, err error) error {
	for _, response := range responses {
		if response.Err != nil {
			return fmt.Errorf("%s: %w", response.Name, response.Err)
		}
	}
	return err
}
