package groups

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/records"
)

// CommitInTransaction serves TxnOffsetCommit, once the request has been admitted to its transaction.
//
// In Kafka: OffsetMetadataManager.commitTransactionalOffset. Lab 18.
func (c *Coordinator) CommitInTransaction(who Identity, generation int32, request offsets.CommitRequest,
	respond func(offsets.PartitionErrors, error),
) {
	err := c.runtime.Run(request.Group, func(state *machine, now time.Time) error {
		if err := state.admitTransactionalCommit(now, who, generation, request); err != nil {
			return err
		}
		state.offsets.Commit(now, state.image(), request, respond)
		return nil
	})
	if err != nil {
		respond(nil, err)
	}
}

func (state *machine) admitTransactionalCommit(now time.Time, who Identity, generation int32, request offsets.CommitRequest) error {
	if g := state.consumerGroups[request.Group]; g != nil {
		if generation < 0 && who == (Identity{}) {
			return nil
		}
		return g.ValidateCommit(who.ID, generation, request.Offsets)
	}
	g, err := state.groupToCommitTo(now, request.Group, generation)
	if err != nil {
		return err
	}
	return g.validateTransactionalCommit(who, generation)
}

// validateTransactionalCommit fences a zombie: a member that stalled, lost its partitions
// in a rebalance, and has now woken up. Its transactional id is its own, so nobody has bumped
// its epoch. But its generation is old, so its commit fails, and it must abort its output.
func (g *group) validateTransactionalCommit(who Identity, generation int32) error {
	anonymous := who.ID == "" && who.InstanceID == nil
	if generation < 0 && (anonymous || g.state == Empty) {
		return nil // an older producer, which is not told who the consumer is
	}
	_, err := g.findCurrent(who, generation)
	return err
}

// EndTransaction writes a marker to a partition of __consumer_offsets. It goes through
// the partition's machine, which has to see every record in the order of the log.
func (c *Coordinator) EndTransaction(partition int32, marker records.Marker, origin logs.Origin, respond func(error)) {
	translated := func(err error) {
		if errors.Is(err, kerr.NotCoordinator) || errors.Is(err, kerr.CoordinatorNotAvailable) ||
			errors.Is(err, kerr.CoordinatorLoadInProgress) {
			err = kerr.NotLeaderForPartition // the sender knows of a partition, and of no coordinator
		}
		respond(err)
	}
	err := c.runtime.RunOn(partition, func(state *machine) { state.offsets.EndTransaction(marker, origin, translated) })
	if err != nil {
		translated(err)
	}
}

// Stable is Committed for a consumer that asks for require_stable. It also returns
// the partitions whose commit an open transaction may yet replace.
func (c *Coordinator) Stable(groupID string, asked []metadata.TopicPartition) (
	commits offsets.Commits, unstable map[metadata.TopicPartition]bool, err error,
) {
	err = c.runtime.Read(groupID, func(state *machine) {
		commits = state.offsets.Fetch(state.image(), groupID)
		unstable = state.offsets.Unstable(groupID)
		var settled []metadata.TopicPartition
		for _, partition := range asked {
			if !unstable[partition] {
				settled = append(settled, partition)
			}
		}
		state.explainResume(groupID, settled, commits)
	})
	return commits, unstable, err
}
