package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/offsets"
	"glassbroker/broker/wire"
)

// An id belongs to a classic group or to one of the consumer protocol, and never to both.
// These are the requests on their way to the second kind, whose rules are in package consumer.

// ConsumerHeartbeat serves ConsumerGroupHeartbeat.
func (c *Coordinator) ConsumerHeartbeat(groupID string, request consumer.Request, respond func(consumer.Response, error)) {
	err := request.Check(groupID, c.common.config)
	if err == nil {
		err = c.runtime.Run(groupID, func(state *machine, now time.Time) error {
			return state.consumerHeartbeat(now, groupID, request, respond)
		})
	}
	if err != nil {
		respond(consumer.Response{}, err)
	}
}

func (state *machine) consumerHeartbeat(
	now time.Time, groupID string, request consumer.Request, respond func(consumer.Response, error),
) error {
	g, err := state.consumerGroup(groupID)
	if err != nil && request.Joins() {
		g, err = state.makeConsumerGroup(now, groupID, request)
	}
	if err != nil {
		return err
	}
	defer state.finishStep(now, g)
	response, err := g.Heartbeat(now, request)
	if err == nil {
		g.WhenStored(func(err error) { respond(response, err) })
	}
	return err
}

func (state *machine) isConsumerGroup(groupID string) bool {
	return state.consumerGroups[groupID] != nil
}

func (state *machine) consumerGroup(groupID string) (*consumer.Group, error) {
	switch {
	case state.groups[groupID] != nil:
		return nil, wire.Errorf(kerr.GroupIDNotFound, "Group %s is not a consumer group.", groupID)
	case !state.isConsumerGroup(groupID):
		return nil, wire.Errorf(kerr.GroupIDNotFound, "Group %s not found.", groupID)
	}
	return state.consumerGroups[groupID], nil
}

// DescribeConsumerGroup serves ConsumerGroupDescribe.
func (c *Coordinator) DescribeConsumerGroup(groupID string) (description consumer.Description, err error) {
	if groupID == "" {
		return description, kerr.InvalidGroupID
	}
	err = c.runtime.Run(groupID, func(state *machine, _ time.Time) error {
		g, err := state.consumerGroup(groupID)
		if err == nil {
			description = g.Describe()
		}
		return err
	})
	return description, err
}

// commitToConsumerGroup is commit with the other fence.
func (state *machine) commitToConsumerGroup(now time.Time, who Committer, request offsets.CommitRequest,
	respond func(offsets.PartitionErrors, error),
) error {
	g := state.consumerGroups[request.Group]
	if !who.KnowsEpochs && g.SpeaksNewProtocol(who.ID) {
		return kerr.UnsupportedVersion
	}
	if err := g.ValidateCommit(who.ID, who.Generation, request.Offsets); err != nil {
		return err
	}
	state.offsets.Commit(now, state.image(), request, respond)
	return nil
}

// CheckFetch refuses the OffsetFetch of a member whose epoch is not its present one. A classic group takes any.
func (c *Coordinator) CheckFetch(groupID, memberID string, epoch int32) error {
	return c.runtime.Run(groupID, func(state *machine, _ time.Time) error {
		if !state.isConsumerGroup(groupID) {
			return nil
		}
		return state.consumerGroups[groupID].ValidateFetch(memberID, epoch)
	})
}
