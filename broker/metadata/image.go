package metadata

import (
	"iter"
	"maps"
	"slices"
)

// OffsetsTopic is where consumer groups' commits are kept.
const OffsetsTopic = "__consumer_offsets"

// Image is all that is known about the cluster at one moment.
//
// It is never modified, nor is anything reachable from it: Apply makes a new
// one. A handler can therefore answer a whole request from one image with no
// lock, and never sees half of a change. The zero value is an empty cluster.
type Image struct {
	// Version grows by one with each change, and never goes back.
	Version        int64
	ClusterID      string
	Brokers        map[int32]Broker
	Topics         map[string]*Topic
	Configs        map[Resource]map[string]string
	NextProducerID int64
	// FromSnapshot says that a broker was sent this image whole, and so did not see
	// how it came about. It is false again after the next change.
	FromSnapshot bool

	topicNames map[UUID]string
}

// Topic is a name, an id and the partitions by number.
type Topic struct {
	Name       string
	ID         UUID
	Partitions []Partition
}

// Apply returns the image that follows from one change. Topics that the change
// does not touch are shared between the two.
func (image *Image) Apply(records []Record) *Image {
	next := &Image{
		Version: image.Version + 1, ClusterID: image.ClusterID, NextProducerID: image.NextProducerID,
		Brokers: clone(image.Brokers), Topics: clone(image.Topics),
		Configs: clone(image.Configs), topicNames: clone(image.topicNames),
	}
	for _, record := range records {
		switch {
		case record.ClusterID != "":
			next.ClusterID = record.ClusterID
		case record.Broker != nil:
			next.Brokers[record.Broker.ID] = *record.Broker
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

func (image *Image) setPartition(previous *Image, record *PartitionRecord) {
	topic := image.Topics[record.Topic]
	if topic == previous.Topics[record.Topic] {
		topic = &Topic{topic.Name, topic.ID, slices.Clone(topic.Partitions)}
		image.Topics[record.Topic] = topic
	}
	if int(record.Index) == len(topic.Partitions) {
		topic.Partitions = append(topic.Partitions, record.State)
	} else {
		topic.Partitions[record.Index] = record.State
	}
}

// Records returns a snapshot: the fewest records that rebuild this image.
func (image *Image) Records() []Record {
	var records []Record
	if image.ClusterID != "" {
		records = append(records, Record{ClusterID: image.ClusterID})
	}
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		records = append(records, Record{Broker: new(image.Brokers[id])})
	}
	for _, name := range image.TopicNames() {
		topic := image.Topics[name]
		records = append(records, Record{Topic: &TopicRecord{name, topic.ID}})
		for index, state := range topic.Partitions {
			records = append(records, Record{Partition: &PartitionRecord{name, int32(index), state}})
		}
	}
	for resource, settings := range image.Configs {
		records = append(records, Record{Config: &ConfigRecord{resource, settings}})
	}
	if image.NextProducerID != 0 {
		records = append(records, Record{NextProducerID: image.NextProducerID})
	}
	return records
}

// Restore builds the image that a snapshot describes.
func Restore(version int64, records []Record) *Image {
	return (&Image{Version: version - 1}).Apply(records)
}

// TopicByID returns the topic with that id, or nil.
func (image *Image) TopicByID(id UUID) *Topic { return image.Topics[image.topicNames[id]] }

// TopicNames returns the topics' names in order.
func (image *Image) TopicNames() []string { return slices.Sorted(maps.Keys(image.Topics)) }

// Partition returns a partition's state, if it exists.
func (image *Image) Partition(tp TopicPartition) (Partition, bool) {
	topic := image.Topics[tp.Topic]
	if topic == nil || tp.Partition < 0 || int(tp.Partition) >= len(topic.Partitions) {
		return Partition{}, false
	}
	return topic.Partitions[tp.Partition], true
}

// Partitions walks every partition of every topic, in order.
func (image *Image) Partitions() iter.Seq2[TopicPartition, Partition] {
	return func(yield func(TopicPartition, Partition) bool) {
		for _, name := range image.TopicNames() {
			for index, state := range image.Topics[name].Partitions {
				if !yield(TopicPartition{name, int32(index)}, state) {
					return
				}
			}
		}
	}
}

// Alive reports whether a broker is registered and not fenced. Only such a
// broker may become a leader or join an ISR.
func (image *Image) Alive(id int32) bool {
	broker, registered := image.Brokers[id]
	return registered && !broker.Fenced
}

// AliveBrokers returns the brokers that clients are told about, by id.
func (image *Image) AliveBrokers() []Broker {
	var alive []Broker
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		if image.Alive(id) {
			alive = append(alive, image.Brokers[id])
		}
	}
	return alive
}

// clone is maps.Clone, except that the copy of a nil map can be written to.
func clone[K comparable, V any](original map[K]V) map[K]V {
	if original == nil {
		return map[K]V{}
	}
	return maps.Clone(original)
}
