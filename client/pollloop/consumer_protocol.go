package pollloop

import (
	"context"
	"maps"
	"slices"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// With group.protocol=consumer this file and consumer_heartbeat.go take the place of heartbeat.go,
// rebalance.go and assignment.go. The member's epoch is kept where a classic member keeps its generation.

// handOver is what the two goroutines tell each other under that protocol.
type handOver struct {
	topics  []string
	told    assignment // the coordinator's last word; nil until it has spoken
	reading assignment // what Poll has taken on; nil until it has looked
	claimed assignment // what Poll is taking on
	urgent  bool       // the next heartbeat should not wait for its time
}

// assignment has the name of each partition. It is replaced, and never changed in place.
type assignment map[assigned]Partition

type assigned struct {
	topicID metadata.UUID
	index   int32
}

// reconcile makes the consumer's partitions those that it was last told. As in a classic
// group, that happens only inside Poll. But nothing is awaited here, and the
// partitions that stay are not touched.
func (c *Consumer) reconcile(ctx context.Context) error {
	err := c.watchTopics(ctx)
	me := c.member.current()
	if me.fenced != nil {
		return me.fenced
	}
	if me.rejoinReason != "" {
		c.prepareToJoin(me)
		return err
	}
	if me.generation == noGeneration || me.told == nil || me.reading != nil && maps.Equal(me.told, me.reading) {
		return err
	}
	told, before := c.member.takeOn()
	revoked := before.without(told)
	if len(revoked) > 0 && c.settings.AutoCommit {
		c.startCommit(true) // so that the next owner starts where this one stopped
	}
	c.awaitCommits(ctx)
	if len(c.commits) > 0 {
		return err // the application's time for this Poll is up
	}
	c.revoke(revoked)
	added := told.without(before)
	for _, partition := range added {
		c.Assign(partition, committed)
	}
	c.member.update(func(s *standing) { s.reading, s.claimed, s.urgent = told, nil, true })
	c.listener.Assigned(added, c.partitions(), me.generation)
	return err
}

// takeOn returns the assignment to move to. From now on the heartbeats claim it, even if
// the coordinator changes its mind before Poll has finished.
func (m *membership) takeOn() (told, before assignment) {
	m.update(func(s *standing) {
		told, before = s.told, s.reading
		s.claimed = told
	})
	return told, before
}

// prepareToJoin hands the heartbeats a new subscription. A member that was removed first drops what it had.
func (c *Consumer) prepareToJoin(me standing) {
	if me.generation == noGeneration {
		c.revoke(c.partitions())
	}
	c.member.update(func(s *standing) {
		if s.generation == noGeneration && len(c.owned) > 0 {
			return // it was removed just now, which the next turn deals with
		}
		if s.generation == noGeneration {
			s.handOver = handOver{}
		}
		s.topics, s.rejoinReason, s.urgent = append([]string{}, c.subscription.topics...), "", true
	})
}

// without returns, in order, the partitions that another assignment lacks.
func (a assignment) without(other assignment) (partitions []Partition) {
	for key, partition := range a {
		if _, both := other[key]; !both {
			partitions = append(partitions, partition)
		}
	}
	slices.SortFunc(partitions, Partition.Compare)
	return partitions
}

// readProtocol refuses, as Java does, the settings that belong to the other protocol.
func readProtocol(read *cli.Settings) (isConsumer bool, remoteAssignor *string) {
	protocol := read.Choice("group.protocol", "CLASSIC", "CONSUMER")
	foreign := []string{"group.remote.assignor"}
	if protocol == "CONSUMER" {
		foreign = []string{"partition.assignment.strategy", "heartbeat.interval.ms", "session.timeout.ms"}
	}
	for _, name := range foreign {
		if read.Text(name, "") != "" {
			read.Conflict(name + " cannot be set when group.protocol=" + protocol)
		}
	}
	if name := read.Text("group.remote.assignor", ""); name != "" {
		remoteAssignor = &name
	}
	return protocol == "CONSUMER", remoteAssignor
}
