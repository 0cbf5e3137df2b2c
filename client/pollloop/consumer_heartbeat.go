package pollloop

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// consumerHeartbeatLoop is heartbeatLoop, at the interval that the coordinator asks for.
func (c *Consumer) consumerHeartbeatLoop() {
	var next time.Time
	for pause(c.background) {
		me := c.member.current()
		switch {
		case me.fenced != nil || me.generation == noGeneration && me.rejoinReason != "":
			// It joins again only when Poll has dropped its partitions.
		case me.generation != noGeneration && !me.workingSince.IsZero() && time.Since(me.workingSince) > c.settings.MaxPollInterval:
			cli.Log(c.log, "WARN", "%s The application has not polled within max.poll.interval.ms. Raise that, or lower max.poll.records.",
				pollTimeout)
			c.leaveConsumerGroup(c.background, pollTimeout)
		case me.urgent || time.Now().After(next):
			c.member.update(func(s *standing) { s.urgent = false })
			next = time.Now().Add(c.consumerHeartbeat(me))
		}
	}
}

// consumerHeartbeat sends one heartbeat, and returns how long to wait for the next.
// Java leaves out the fields that have not changed, to save bytes. This sends them all.
func (c *Consumer) consumerHeartbeat(me standing) time.Duration {
	ctx, cancel := context.WithTimeout(c.background, c.settings.RequestTimeout)
	defer cancel()
	request := kmsg.ConsumerGroupHeartbeatRequest{
		Group: c.settings.GroupID, MemberID: c.memberID, MemberEpoch: max(me.generation, 0), InstanceID: c.settings.InstanceID,
		RebalanceTimeoutMillis: int32(c.settings.MaxPollInterval.Milliseconds()), ServerAssignor: c.settings.RemoteAssignor,
		SubscribedTopicNames: me.topics, Topics: owned(me.reading, me.claimed, me.told),
	}
	response, err := request.RequestWith(ctx, c.coordinator)
	if err == nil {
		err = cli.Refusal(response.ErrorCode, response.ErrorMessage)
	}
	switch {
	case errors.Is(err, kerr.FencedMemberEpoch), errors.Is(err, kerr.UnknownMemberID):
		c.member.resign("the coordinator has removed this member")
		return 0
	case isFatal(err):
		c.member.update(func(s *standing) { s.fenced = err })
		return 0
	case err != nil:
		c.checkProtocolIsServed(ctx)
		return 2 * turn
	}
	told, err := c.name(ctx, response.Assignment, me.told)
	c.member.update(func(s *standing) {
		if s.generation == me.generation { // or else a commit has found out that the member was removed
			s.id, s.generation, s.told = c.memberID, response.MemberEpoch, told
		}
	})
	if err != nil {
		return 2 * turn
	}
	return time.Duration(response.HeartbeatIntervalMillis) * time.Millisecond
}

func owned(assignments ...assignment) []kmsg.ConsumerGroupHeartbeatRequestTopic {
	byID := map[metadata.UUID][]int32{}
	for _, a := range assignments {
		for key := range a {
			byID[key.topicID] = append(byID[key.topicID], key.index)
		}
	}
	topics := []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	for id, indexes := range byID {
		slices.Sort(indexes)
		topics = append(topics, kmsg.ConsumerGroupHeartbeatRequestTopic{TopicID: id, Partitions: slices.Compact(indexes)})
	}
	return topics
}

// name looks up the topics of an assignment, which has only their ids. One that
// cannot be looked up yet is left out, and is an error.
func (c *Consumer) name(ctx context.Context, given *kmsg.ConsumerGroupHeartbeatResponseAssignment, last assignment) (assignment, error) {
	if given == nil {
		return last, nil
	}
	names := map[metadata.UUID]string{}
	for key, partition := range last {
		names[key.topicID] = partition.Topic
	}
	named := assignment{}
	var failure error
	for _, topic := range given.Topics {
		name, known := names[topic.TopicID]
		if !known {
			var err error
			if name, err = c.topicName(ctx, topic.TopicID); err != nil {
				failure = err
				continue
			}
		}
		for _, index := range topic.Partitions {
			named[assigned{topic.TopicID, index}] = Partition{Topic: name, Partition: index}
		}
	}
	return named, failure
}

func (c *Consumer) topicName(ctx context.Context, id metadata.UUID) (string, error) {
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{TopicID: id}}}
	response, err := request.RequestWith(ctx, c.client)
	if err != nil {
		return "", err
	}
	if len(response.Topics) == 0 || response.Topics[0].Topic == nil {
		return "", kerr.UnknownTopicID
	}
	return *response.Topics[0].Topic, kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// checkProtocolIsServed tells a broker from before Kafka 4 from one that is only out of reach.
func (c *Consumer) checkProtocolIsServed(ctx context.Context) {
	if served, err := cli.Serves(ctx, c.client, kmsg.ConsumerGroupHeartbeat); err == nil && !served {
		c.member.update(func(s *standing) {
			s.fenced = cli.JavaError{
				Class: "org.apache.kafka.common.errors.UnsupportedVersionException",
				Text:  "The cluster does not have the consumer protocol. Set group.protocol=classic.",
			}
		})
	}
}

// leaveConsumerGroup sends the last heartbeat. A static member asks for its partitions to be kept.
func (c *Consumer) leaveConsumerGroup(ctx context.Context, reason string) {
	hasJoined := c.member.current().topics != nil
	c.member.resign(reason)
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID, request.InstanceID = c.settings.GroupID, c.memberID, c.settings.InstanceID
	request.MemberEpoch = -1
	if c.settings.InstanceID != nil {
		request.MemberEpoch = -2
	}
	if hasJoined {
		// If this is lost, the session timeout has the same effect, later.
		_, _ = request.RequestWith(ctx, c.coordinator)
	}
}
