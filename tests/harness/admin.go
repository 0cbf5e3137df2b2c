package harness

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// The kinds of election.
const (
	Preferred = 0
	Unclean   = 1
)

// Elect asks for an election in one partition.
func (c *Conn) Elect(kind int8, topic string, partition int32) kmsg.ElectLeadersResponseTopicPartition {
	c.T.Helper()
	response := Ask(c, 2, &kmsg.ElectLeadersRequest{
		ElectionType: kind, TimeoutMillis: PatienceMillis,
		Topics: []kmsg.ElectLeadersRequestTopic{{Topic: topic, Partitions: []int32{partition}}},
	})
	OK(c.T, response.ErrorCode)
	return response.Topics[0].Partitions[0]
}

// Reassign returns a request that moves one partition, or with nil cancels its move.
func Reassign(topic string, partition int32, replicas []int32) *kmsg.AlterPartitionAssignmentsRequest {
	request := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	request.Topics = []kmsg.AlterPartitionAssignmentsRequestTopic{{
		Topic: topic, Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Partition: partition, Replicas: replicas}},
	}}
	return request
}

// Reassign starts to move one partition, or with nil cancels its move.
func (c *Conn) Reassign(topic string, partition int32, replicas []int32) kmsg.AlterPartitionAssignmentsResponseTopicPartition {
	c.T.Helper()
	response := Ask(c, 0, Reassign(topic, partition, replicas))
	OK(c.T, response.ErrorCode, response.ErrorMessage)
	return response.Topics[0].Partitions[0]
}

// Reassignments returns the moves under way in a topic.
func (c *Conn) Reassignments(topic string) []kmsg.ListPartitionReassignmentsResponseTopicPartition {
	c.T.Helper()
	response := Ask(c, 0, kmsg.NewPtrListPartitionReassignmentsRequest())
	OK(c.T, response.ErrorCode, response.ErrorMessage)
	for _, moving := range response.Topics {
		if moving.Topic == topic {
			return moving.Partitions
		}
	}
	return nil
}

// AwaitISR waits until this broker gives partition 0 that ISR, in any order.
func (c *Conn) AwaitISR(topic string, isr ...int32) {
	c.T.Helper()
	WaitFor(c.T, "the ISR", slices.Sorted(slices.Values(isr)), func() []int32 {
		return slices.Sorted(slices.Values(c.Partition(topic, 0).ISR))
	})
}

// AwaitLeader waits until this broker gives partition 0 that leader and, unless it
// is -1, until the topic's leaders serve.
func (c *Conn) AwaitLeader(topic string, leader int32) {
	c.T.Helper()
	WaitFor(c.T, "the leader", leader, func() int32 { return c.Partition(topic, 0).Leader })
	if leader != -1 {
		c.AwaitLeaders(topic)
	}
}
