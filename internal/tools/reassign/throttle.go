package reassign

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"

	"glassbroker/broker/metadata"
)

// copying says which brokers have a partition, any of which may come to lead, and which must copy it.
type copying struct{ sources, destinations []int32 }

// copiesFor includes the moves under way, since a topic's lists are replaced whole.
// current and wanted have the same partitions in the same order.
func copiesFor(underWay map[metadata.TopicPartition]move, current, wanted plan) map[metadata.TopicPartition]copying {
	copies := map[metadata.TopicPartition]copying{}
	for tp, m := range underWay {
		copies[tp] = copying{without(m.Replicas, m.AddingReplicas), m.AddingReplicas}
	}
	for i, p := range wanted {
		sources := current[i].Replicas
		if earlier, moving := copies[p.id()]; moving {
			sources = earlier.sources
		}
		copies[p.id()] = copying{sources, without(p.Replicas, sources)}
	}
	return copies
}

func without(ids, others []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return slices.Contains(others, id) })
}

// setThrottles lists the replicas on their topics, and gives each of their brokers the rate.
func (t *tool) setThrottles(ctx context.Context, copies map[metadata.TopicPartition]copying) error {
	fmt.Fprintln(t.out, "Warning: You must run --verify periodically, until the reassignment completes, to ensure the throttle is removed.")
	leaders, followers := map[string][]string{}, map[string][]string{}
	brokers := map[int32]bool{}
	for tp, c := range copies {
		for _, id := range c.sources {
			leaders[tp.Topic] = append(leaders[tp.Topic], fmt.Sprintf("%d:%d", tp.Partition, id))
			brokers[id] = true
		}
		for _, id := range c.destinations {
			followers[tp.Topic] = append(followers[tp.Topic], fmt.Sprintf("%d:%d", tp.Partition, id))
			brokers[id] = true
		}
	}
	for topic := range leaders {
		slices.Sort(leaders[topic])
		slices.Sort(followers[topic])
		lists := []kadm.AlterConfig{
			{Name: "leader.replication.throttled.replicas", Value: new(commas(leaders[topic]))},
			{Name: "follower.replication.throttled.replicas", Value: new(commas(followers[topic]))},
		}
		if err := firstRefusal(t.admin.AlterTopicConfigs(ctx, lists, topic)); err != nil {
			return err
		}
	}
	rate := fmt.Sprint(t.throttle)
	rates := []kadm.AlterConfig{
		{Name: "leader.replication.throttled.rate", Value: &rate}, {Name: "follower.replication.throttled.rate", Value: &rate},
	}
	// A broker takes only its own settings, so one that is down can be given none. It sends nothing either.
	live, err := t.admin.ListBrokers(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(brokers, func(id int32, _ bool) bool { return !slices.Contains(live.NodeIDs(), id) })
	if err := firstRefusal(t.admin.AlterBrokerConfigs(ctx, rates, slices.Sorted(maps.Keys(brokers))...)); err != nil {
		return err
	}
	fmt.Fprintf(t.out, "The inter-broker throttle limit was set to %d B/s\n", t.throttle)
	return nil
}

// clearThrottles undoes --throttle. Nothing else does, and one that is left behind would
// slow down any of those replicas that has to catch up after a restart.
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
