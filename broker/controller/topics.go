package controller

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// maxNewPartitions bounds one request, as in Kafka: a slip of the keyboard
// must not make every broker create a million folders.
const maxNewPartitions = 10_000

// NewTopic describes a topic to create: by two numbers, where -1 asks for the
// default, or by an assignment made by hand.
type NewTopic struct {
	Name              string
	ID                metadata.UUID
	Partitions        int32
	ReplicationFactor int16
	Assignments       [][]int32
	Settings          map[string]string
}

// CreateTopic records a topic and where its partitions live. It creates no
// folder: each broker does that when the new image reaches it.
//
// In Kafka: ReplicationControlManager.createTopic. Lab 1.
func (d *Decision) CreateTopic(topic NewTopic) error {
	if d.Image.TopicByID(topic.ID) != nil {
		return nil // this very request has been carried out, and its answer was lost
	}
	if err := d.checkNewName(topic.Name); err != nil {
		return err
	}
	if err := config.Check(metadata.TopicResource, topic.Settings); err != nil {
		return err
	}
	count, factor, err := d.shape(topic)
	if err != nil {
		return err
	}
	partitions, err := d.assign(topic.Name, 0, count, factor, topic.Assignments)
	if err != nil {
		return err
	}
	records := []metadata.Record{{Topic: &metadata.TopicRecord{Name: topic.Name, ID: topic.ID}}}
	if len(topic.Settings) > 0 {
		resource := metadata.Resource{Kind: metadata.TopicResource, Name: topic.Name}
		records = append(records, metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: topic.Settings}})
	}
	d.write(append(records, partitions...)...)
	d.say(events.Controller.Info("topic-created", "topic {topic} is created with {partitions} partition(s) and {factor} replica(s) of each",
		"topic", topic.Name, "partitions", count, "factor", factor))
	return nil
}

func (d *Decision) checkNewName(name string) error {
	if err := config.CheckTopicName(name); err != nil {
		return err
	}
	if d.Image.Topics[name] != nil {
		return wire.Errorf(kerr.TopicAlreadyExists, "Topic '%s' already exists.", name)
	}
	// Kafka's metric names turn periods into underscores.
	for other := range d.Image.Topics {
		if len(other) == len(name) && strings.ReplaceAll(other, ".", "_") == strings.ReplaceAll(name, ".", "_") {
			return wire.Errorf(kerr.InvalidTopicException, "Topic '%s' collides with existing topic: %s", name, other)
		}
	}
	return nil
}

// shape works out how many partitions a new topic has, and replicas of each.
func (d *Decision) shape(topic NewTopic) (count, factor int, err error) {
	count, factor = int(topic.Partitions), int(topic.ReplicationFactor)
	switch byHand := len(topic.Assignments) > 0; {
	case byHand && factor != -1:
		return 0, 0, wire.Errorf(kerr.InvalidRequest, "A manual partition assignment was specified, but replication factor was not set to -1.")
	case byHand && count != -1:
		return 0, 0, wire.Errorf(kerr.InvalidRequest, "A manual partition assignment was specified, but numPartitions was not set to -1.")
	case byHand:
		return len(topic.Assignments), len(topic.Assignments[0]), nil
	case factor < -1 || factor == 0:
		return 0, 0, wire.Errorf(kerr.InvalidReplicationFactor, "Replication factor must be larger than 0, or -1 to use the default value.")
	case count < -1 || count == 0:
		return 0, 0, wire.Errorf(kerr.InvalidPartitions, "Number of partitions was set to an invalid non-positive value.")
	}
	if count == -1 {
		count = int(d.config.NumPartitions)
	}
	if factor == -1 {
		factor = int(d.config.DefaultReplicationFactor)
	}
	return count, factor, nil
}

// assign returns the records of new partitions, numbered from first. Empty logs
// are all in sync, so each ISR starts as every replica that is alive.
func (d *Decision) assign(topic string, first, count, factor int, assignments [][]int32) (records []metadata.Record, err error) {
	if d.newPartitions+count > maxNewPartitions {
		return nil, wire.Errorf(kerr.PolicyViolation, "Excessively large number of partitions per request.")
	}
	if len(assignments) == 0 {
		if assignments, err = Place(d.Image, count, factor); err != nil {
			return nil, err
		}
	}
	for i, replicas := range assignments {
		if err := d.checkAssignment(replicas); err != nil {
			return nil, err
		}
		if len(replicas) != factor {
			return nil, wire.Errorf(kerr.InvalidReplicaAssignment, "The manual partition assignment includes a partition with %d "+
				"replica(s), but this is not consistent with previous partitions, which have %d replica(s).", len(replicas), factor)
		}
		isr := only(replicas, d.Image.Alive)
		if len(isr) == 0 {
			return nil, wire.Errorf(kerr.InvalidReplicaAssignment,
				"All brokers specified in the manual partition assignment for partition %d are fenced or in controlled shutdown.", first+i)
		}
		tp := metadata.TopicPartition{Topic: topic, Partition: int32(first + i)}
		records = append(records, partitionRecord(tp, metadata.Partition{Replicas: replicas, ISR: isr, Leader: isr[0]}))
	}
	if err := d.makeRoom(assignments...); err != nil {
		return nil, err
	}
	d.newPartitions += count
	return records, nil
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
	d.write(records...)
	d.say(events.Controller.Info("partitions-added", "topic {topic} grows from {previous} to {partitions} partitions",
		"topic", name, "previous", had, "partitions", total))
	return nil
}

// DeleteTopic forgets a topic. Its brokers delete their folders when they see that.
func (d *Decision) DeleteTopic(topic *metadata.Topic) {
	d.write(metadata.Record{RemoveTopic: &metadata.TopicRecord{Name: topic.Name, ID: topic.ID}})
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
	d.write(metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: settings}})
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
