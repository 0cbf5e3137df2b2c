package controller

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Elect holds the election that an operator asked for.
func (d *Decision) Elect(tp metadata.TopicPartition, election Election) error {
	state, err := d.partition(tp)
	switch {
	case err != nil:
		return err
	case election == Preferred && state.Leader == state.Replicas[0],
		election == Unclean && state.Leader != metadata.NoLeader:
		return kerr.ElectionNotNeeded
	case election == Preferred && chooseLeader(state, Preferred, d.Image.Alive) != state.Replicas[0]:
		return kerr.PreferredLeaderNotAvailable
	case election == Unclean && d.awaitsLiveReplica(tp, state):
		return ErrLogsNotReported
	case election == Unclean && len(d.usableReports(tp, state)) == 0:
		return kerr.EligibleLeadersNotAvailable
	}
	d.addRecords(d.revise(tp, state, state, election)...)
	return nil
}

// CancelReassignment drops the replicas that a reassignment was adding.
func (d *Decision) CancelReassignment(tp metadata.TopicPartition) error {
	old, err := d.partition(tp)
	if err != nil {
		return err
	}
	if !old.Reassigning() {
		return kerr.NoReassignmentInProgress
	}
	next := old
	next.Replicas, next.ISR = without(old.Replicas, old.Adding...), without(old.ISR, old.Adding...)
	next.Adding, next.Removing = nil, nil
	// The newcomers will delete their copies, so an old replica must be in sync. One
	// in the ELR will not do: it may be away because of a power cut, and have less.
	losesRecords := len(next.ISR) == 0 && len(old.Adding) > 0
	if losesRecords && !d.config.Topic(d.Image, tp.Topic).UncleanLeaderElection {
		return wire.Errorf(kerr.InvalidReplicaAssignment,
			"Unable to revert partition assignment for %s:%d because it would require an unclean leader election.", tp.Topic, tp.Partition)
	}
	d.say(events.Controller.Info("reassignment-cancelled", "{partition} stays on {replicas}: its reassignment was cancelled",
		"partition", tp, "replicas", next.Replicas))
	d.addRecords(d.revise(tp, old, next, Clean)...)
	return nil
}

// AddPartitions grows a topic to total partitions. No record moves, so a key may
// now hash to another partition than the one that has its history.
func (d *Decision) AddPartitions(name string, total int, assignments [][]int32) error {
	topic := d.Image.Topics[name]
	if topic == nil {
		return kerr.UnknownTopicOrPartition
	}
	had := len(topic.Partitions)
	switch {
	case total == had:
		return wire.Errorf(kerr.InvalidPartitions, "Topic already has %d partition(s).", had)
	case total < had:
		return wire.Errorf(kerr.InvalidPartitions, "The topic %s currently has %d partition(s); %d would not be an increase.", name, had, total)
	case name == d.Image.TransactionsTopic():
		return wire.Errorf(kerr.PolicyViolation, "The number of partitions of %s decides where each transaction's state is kept. "+
			"With more of them, open transactions would never end.", name)
	case name == metadata.OffsetsTopic:
		return wire.Errorf(kerr.PolicyViolation, "The number of partitions of %s decides where each group's commits are kept. "+
			"With more of them, most groups would look in the wrong one and find none.", name)
	case assignments != nil && len(assignments) != total-had:
		return wire.Errorf(kerr.InvalidReplicaAssignment,
			"Attempted to add %d additional partition(s), but only %d assignment(s) were specified.", total-had, len(assignments))
	}
	model := topic.Partitions[0]
	records, err := d.assign(name, had, total-had, len(model.Target()), assignments)
	if err != nil {
		return err
	}
	d.addRecords(records...)
	d.say(events.Controller.Info("partitions-added", "topic {topic} grows from {previous} to {partitions} partitions",
		"topic", name, "previous", had, "partitions", total))
	return nil
}

// DeleteTopic forgets a topic. Its brokers delete their folders when they see that.
func (d *Decision) DeleteTopic(topic *metadata.Topic) {
	d.addRecords(metadata.Record{RemoveTopic: &metadata.TopicRecord{Name: topic.Name, ID: topic.ID}})
	d.say(events.Controller.Info("topic-deleted", "topic {topic} is deleted", "topic", topic.Name))
}

// Configure replaces the settings of a topic, a broker or a client.
func (d *Decision) Configure(resource metadata.Resource, settings map[string]string) error {
	if resource.Kind == metadata.TopicResource && d.Image.Topics[resource.Name] == nil {
		return wire.Errorf(kerr.UnknownTopicOrPartition, "The topic '%s' does not exist.", resource.Name)
	}
	if err := config.Check(resource.Kind, settings); err != nil {
		return err
	}
	d.addRecords(metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: settings}})
	d.say(events.Controller.Info("settings-changed", "the settings of {resource} are now {settings}",
		"resource", resource, "settings", settings))
	d.reviseAll(Clean) // the minimum ISR may have changed, or an unclean election been allowed
	return nil
}

func (d *Decision) partition(tp metadata.TopicPartition) (metadata.Partition, error) {
	state, exists := d.Image.Partition(tp)
	if !exists {
		return state, wire.Errorf(kerr.UnknownTopicOrPartition, "No such partition as %s", tp)
	}
	return state, nil
}

func (d *Decision) partitionByID(topicID metadata.UUID, index int32) (metadata.TopicPartition, metadata.Partition, error) {
	topic := d.Image.TopicByID(topicID)
	if topic == nil {
		return metadata.TopicPartition{}, metadata.Partition{}, kerr.UnknownTopicID
	}
	tp := metadata.TopicPartition{Topic: topic.Name, Partition: index}
	state, err := d.partition(tp)
	return tp, state, err
}

// checkReassignment returns the state that a reassignment starts from, if it may start.
func (d *Decision) checkReassignment(tp metadata.TopicPartition, target []int32, mayChangeFactor bool) (metadata.Partition, error) {
	old, err := d.partition(tp)
	if err != nil {
		return old, err
	}
	if err := d.checkAssignment(target); err != nil {
		return old, err
	}
	if err := d.checkCase(tp.Topic, without(target, old.Replicas...)); err != nil {
		return old, err
	}
	if factor := len(old.Target()); !mayChangeFactor && len(target) != factor {
		return old, wire.Errorf(kerr.InvalidReplicationFactor, "The replication factor is changed from %d to %d", factor, len(target))
	}
	return old, nil
}
