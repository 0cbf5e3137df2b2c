package metadata

// Record is one fact about the cluster. Exactly one field is set, and it
// replaces whatever was known about the same thing.
type Record struct {
	ClusterID      string           `json:"clusterId,omitempty"`
	Broker         *Broker          `json:"broker,omitempty"`
	Topic          *TopicRecord     `json:"topic,omitempty"`
	RemoveTopic    *TopicRecord     `json:"removeTopic,omitempty"`
	Partition      *PartitionRecord `json:"partition,omitempty"`
	Config         *ConfigRecord    `json:"config,omitempty"`
	NextProducerID int64            `json:"nextProducerId,omitempty"`
	ACL            *ACLRecord       `json:"acl,omitempty"`  // for lab 20
	User           *UserRecord      `json:"user,omitempty"` // for lab 20
}

// TopicRecord creates a topic with no partitions yet, or removes one along
// with its partitions and its configuration.
type TopicRecord struct {
	Name string `json:"name"`
	ID   UUID   `json:"id"`
}

// PartitionRecord replaces a partition's state, or adds the topic's next one.
type PartitionRecord struct {
	Topic string    `json:"topic"`
	Index int32     `json:"index"`
	State Partition `json:"state"`
}

// Apply returns the image that follows from one change. Topics that the change
// does not touch are shared between the two.
func (image *Image) Apply(records []Record) *Image {
	next := &Image{
		Version: image.Version + 1, ClusterID: image.ClusterID, NextProducerID: image.NextProducerID,
		Brokers: clone(image.Brokers), Topics: clone(image.Topics), Unregistered: image.Unregistered,
		Configs: clone(image.Configs), topicNames: clone(image.topicNames), Access: image.Access.apply(records),
	}
	for _, record := range records {
		switch {
		case record.ClusterID != "":
			next.ClusterID = record.ClusterID
		case record.Broker != nil:
			next.setBroker(*record.Broker)
		case record.Topic != nil:
			next.Topics[record.Topic.Name] = &Topic{Name: record.Topic.Name, ID: record.Topic.ID}
			next.topicNames[record.Topic.ID] = record.Topic.Name
		case record.RemoveTopic != nil:
			delete(next.Topics, record.RemoveTopic.Name)
			delete(next.topicNames, record.RemoveTopic.ID)
			delete(next.Configs, Resource{Kind: TopicResource, Name: record.RemoveTopic.Name})
		case record.Partition != nil:
			next.setPartition(image, record.Partition)
		case record.Config != nil && len(record.Config.Settings) == 0:
			delete(next.Configs, record.Config.Resource)
		case record.Config != nil:
			next.Configs[record.Config.Resource] = record.Config.Settings
		case record.NextProducerID != 0:
			next.NextProducerID = record.NextProducerID
		}
	}
	return next
}
