package controller

import (
	"github.com/twmb/franz-go/pkg/kerr"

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
		assignments, err = Place(d.Image, count, factor)
		if err != nil {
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
	if err := d.checkCase(topic, assignments...); err != nil {
		return nil, err
	}
	if err := d.makeRoom(assignments...); err != nil {
		return nil, err
	}
	d.newPartitions += count
	return records, nil
}

// checkRoomFor refuses a replication factor that the cluster cannot give.
func checkRoomFor(image *metadata.Image, factor int) error {
	if len(image.AliveBrokers()) == 0 {
		return wire.Errorf(kerr.InvalidReplicationFactor,
			"Unable to replicate the partition %d time(s): All brokers are currently fenced.", factor)
	}
	if factor > len(image.Brokers) {
		return wire.Errorf(kerr.InvalidReplicationFactor, "Unable to replicate the partition %[1]d time(s): The target "+
			"replication factor of %[1]d cannot be reached because only %d broker(s) are registered.", factor, len(image.Brokers))
	}
	return nil
}

func partitionCount(image *metadata.Image) (count int) {
	for _, topic := range image.Topics {
		count += len(topic.Partitions)
	}
	return count
}
