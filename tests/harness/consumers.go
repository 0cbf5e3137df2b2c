package harness

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Consumer plays a member of the consumer protocol by hand. It sends nothing by itself.
type Consumer struct {
	*Member         // its group, topic and ids, and the connection to the coordinator
	Epoch           int32
	Regex, Assignor *string
	// Told is its last assignment, and Owns what its next heartbeat says that it reads.
	Told, Owns []kmsg.ConsumerGroupHeartbeatRequestTopic
}

// Consumer returns one that has not joined yet.
func (c *Conn) Consumer(group, topic, id string) *Consumer {
	m := c.Member(group, topic)
	m.ID = id
	return &Consumer{Member: m}
}

// HeartbeatRequest has every field.
func (c *Consumer) HeartbeatRequest() *kmsg.ConsumerGroupHeartbeatRequest {
	request := &kmsg.ConsumerGroupHeartbeatRequest{
		Group: c.Group, MemberID: c.ID, MemberEpoch: c.Epoch, InstanceID: c.InstanceID, RebalanceTimeoutMillis: c.RebalanceMillis,
		SubscribedTopicNames: []string{c.Subscribed}, SubscribedTopicRegex: c.Regex, ServerAssignor: c.Assignor,
		Topics: append([]kmsg.ConsumerGroupHeartbeatRequestTopic{}, c.Owns...),
	}
	if c.Regex != nil {
		request.SubscribedTopicNames = []string{}
	}
	return request
}

// Heartbeat sends one heartbeat, takes on what a success says, and returns the error code.
func (c *Consumer) Heartbeat() int16 {
	response := Ask(c.Conn, 1, c.HeartbeatRequest())
	if response.ErrorCode != 0 {
		return response.ErrorCode
	}
	c.Epoch, c.Generation = response.MemberEpoch, response.MemberEpoch
	if response.Assignment != nil {
		c.Told = nil
		for _, topic := range response.Assignment.Topics {
			c.Told = append(c.Told, kmsg.ConsumerGroupHeartbeatRequestTopic(topic))
		}
	}
	return 0
}

// Follow reads what the member was told to, and says so in a heartbeat.
func (c *Consumer) Follow() {
	c.Owns = c.Told
	OK(c.T, c.Heartbeat())
}

// Partitions returns the numbers of the partitions that it was told to read, in order.
func (c *Consumer) Partitions() []int32 {
	numbers := []int32{}
	for _, topic := range c.Told {
		numbers = append(numbers, topic.Partitions...)
	}
	slices.Sort(numbers)
	return numbers
}

// AwaitPartitions follows the coordinator until the member has been told to read so many partitions.
func (c *Consumer) AwaitPartitions(count int) {
	c.T.Helper()
	WaitFor(c.T, "the partitions of "+c.ID, count, func() int {
		c.Follow()
		return len(c.Partitions())
	})
}

// Leave closes the consumer. A static one keeps its place.
func (c *Consumer) Leave() {
	c.Epoch = -1
	if c.InstanceID != nil {
		c.Epoch = -2
	}
	OK(c.T, c.Heartbeat())
	c.Epoch, c.Told, c.Owns = 0, nil, nil
}

// Describe returns what the coordinator says of the group.
func (c *Consumer) Describe() kmsg.ConsumerGroupDescribeResponseGroup {
	return Ask(c.Conn, 1, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{c.Group}}).Groups[0]
}

// CommitAt returns the error code of one commit that carries an epoch.
func (c *Consumer) CommitAt(epoch, partition int32, offset int64) int16 {
	request := c.CommitRequest(partition, offset)
	request.Generation = epoch
	return Ask(c.Conn, 9, request).Topics[0].Partitions[0].ErrorCode
}
