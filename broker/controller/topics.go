package controller

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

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
	// Place chooses the brokers, and the first of each partition's replicas leads it.
	partitions, err := d.assign(topic.Name, 0, count, factor, topic.Assignments)
	if err != nil {
		return err
	}
	records := []metadata.Record{{Topic: &metadata.TopicRecord{Name: topic.Name, ID: topic.ID}}}
	if len(topic.Settings) > 0 {
		resource := metadata.Resource{Kind: metadata.TopicResource, Name: topic.Name}
		records = append(records, metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: topic.Settings}})
	}
	d.addRecords(append(records, partitions...)...)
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
