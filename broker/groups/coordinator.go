package groups

import (
	"time"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// Coordinator serves the groups whose partition of __consumer_offsets this broker
// leads. It is safe for concurrent use.
//
// A respond function is called exactly once: before the method returns, or later
// from any thread.
//
// In Kafka: GroupCoordinatorService.
type Coordinator struct {
	runtime *coordinator.Runtime[*machine]
	common  *common
}

// machine is the groups of one partition of __consumer_offsets, and their commits. It
// is a coordinator.Machine, and has no lock: the runtime's shard wraps it in one.
//
// In Kafka: GroupCoordinatorShard.
type machine struct {
	*common // the settings, and the latest image
	coordinator.Leadership
	out     *coordinator.Outbox
	groups  map[string]*group
	offsets *offsets.Partition
	loading map[string]*offsets.Membership // each group's last generation, during the replay

	consumerSide // for lab 19
}

// Join serves JoinGroup. A group comes into being with its first member.
func (c *Coordinator) Join(groupID string, request JoinRequest, respond func(JoinResult, error)) {
	request.freshID = newMemberID(request)
	err := c.checkJoin(groupID, request)
	if err == nil {
		err = c.runtime.Run(groupID, func(state *machine, now time.Time) error {
			if state.isConsumerGroup(groupID) { // for lab 19
				return state.joinConsumerGroup(now, groupID, request, respond)
			}
			g, err := state.groupToJoin(now, groupID, request.ID)
			if err != nil {
				return err
			}
			return g.join(now, request, respond)
		})
	}
	if err != nil {
		respond(JoinResult{MemberID: request.ID}, err)
	}
}

// commit has two halves. The group says who may commit, and the offsets are kept
// apart from it, in the same way for any kind of group.
func (state *machine) commit(now time.Time, who Identity, generation int32, request offsets.CommitRequest,
	respond func(offsets.PartitionErrors, error),
) error {
	g, err := state.groupToCommitTo(now, request.Group, generation)
	if err != nil {
		return err
	}
	if err := g.validateCommit(now, who, generation); err != nil {
		return err
	}
	state.offsets.Commit(now, state.image(), request, respond)
	return nil
}

// Committed serves OffsetFetch, which is how a consumer learns where to start. A
// partition that is missing from the result has no commit, and only for such a one
// does the client look at auto.offset.reset.
//
// In Kafka: OffsetMetadataManager.fetchOffsets. Lab 10.
func (c *Coordinator) Committed(groupID string, asked []metadata.TopicPartition) (commits offsets.Commits, err error) {
	err = c.runtime.Read(groupID, func(state *machine) {
		commits = state.offsets.Fetch(state.image(), groupID)
		state.explainResume(groupID, asked, commits)
	})
	return commits, err
}
