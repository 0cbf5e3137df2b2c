package replication

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

func TestAMoveDeletesNoCopyThatMayBeTheOnlyFlushedOne(t *testing.T) {
	state := func(epoch int32, change metadata.Partition) []metadata.Record {
		change.LeaderEpoch, change.PartitionEpoch = epoch, epoch
		return []metadata.Record{{Partition: &metadata.PartitionRecord{Topic: "orders", State: change}}}
	}
	for name, c := range map[string]struct {
		moving metadata.Partition
		kept   int
	}{
		"cancelled while the newcomer leads": {metadata.Partition{Replicas: []int32{1, 2}, ISR: []int32{1, 2}, Leader: 1, Adding: []int32{1}}, 1},
		"completed for an old leader":        {metadata.Partition{Replicas: []int32{2, 1}, ISR: []int32{1}, Leader: 1, Removing: []int32{1}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			l := startLeaderOnDisk(t)
			moving := l.image.Apply(state(1, c.moving))
			l.Apply(moving)
			l.Apply(moving.Apply(state(2, metadata.Partition{Replicas: []int32{2}, ISR: []int32{2}, Leader: 2})))

			require.NoDirExists(t, filepath.Join(l.config.LogDir, "orders-0"))
			strays, err := filepath.Glob(filepath.Join(l.config.LogDir, "orders-0.*-stray"))
			require.NoError(t, err)
			require.Len(t, strays, c.kept)
		})
	}
}
