package consumer

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/offsets"
	"glassbroker/broker/wire"
)

// ValidateCommit is the fence. The member epoch does what the generation does in a classic group.
//
// A member's epoch can move while its commit is on the way, although it has lost nothing. So an
// older epoch is good for a partition that the member has owned ever since (KIP-1251).
//
// In Kafka: ConsumerGroup.validateOffsetCommit. Lab 19.
func (g *Group) ValidateCommit(memberID string, epoch int32, committed []offsets.Offset) error {
	if epoch < 0 && len(g.members) == 0 {
		return nil // --reset-offsets, or a consumer that picks its own partitions
	}
	m, err := g.find(memberID, nil)
	if err != nil || epoch == m.epoch {
		return err
	}
	if epoch > m.epoch {
		return m.wrongEpoch(epoch)
	}
	for _, offset := range committed {
		current := g.owners[g.partitionNamed(offset.Partition)]
		if current.member != m || epoch < current.since {
			return m.wrongEpoch(epoch)
		}
	}
	return nil
}

// ValidateFetch keeps a member that is behind from choosing where to start. It asks
// again after its next heartbeat.
//
// In Kafka: ConsumerGroup.validateOffsetFetch.
func (g *Group) ValidateFetch(memberID string, epoch int32) error {
	m, err := g.find(memberID, nil)
	if err == nil && epoch != m.epoch {
		return m.wrongEpoch(epoch)
	}
	return err
}

func (m *member) wrongEpoch(epoch int32) error {
	code := kerr.StaleMemberEpoch
	if m.Classic != nil {
		code = kerr.IllegalGeneration // the only word that it knows for this
	}
	return wire.Errorf(code, "Member %s sent epoch %d, and is in epoch %d.", m.ID, epoch, m.epoch)
}
