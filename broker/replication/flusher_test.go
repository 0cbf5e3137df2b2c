package replication

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/records"
)

func TestTheFlushBeginsBeforeTheRestOfTheRequestIsAppended(t *testing.T) {
	l := startLeaderOnDisk(t)
	log := l.partition.replica.log
	entry := &ProducePartition{TopicPartition: orders, Records: records.NewBatch([]records.Record{{Value: []byte("a")}}, time.Now())}
	require.NoError(t, l.partition.Append(entry, AcksAll, anyEpoch))
	require.Eventually(t, func() bool { return log.RecoveryPoint() == 1 }, time.Minute, time.Millisecond)
}
