package limits

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// anHourAgo is where a test's timestamps begin, so that it has room to raise them.
var anHourAgo = time.Now().Add(-time.Hour).UnixMilli()

// batchAt returns one record with a timestamp. Under segment.ms=1, a timestamp
// that is 2 above the last one starts a new segment.
func batchAt(timestamp int64, value string) harness.Batch {
	return harness.BatchOf(timestamp, kmsg.Record{Value: []byte(value)})
}

// produceToEach returns a request that gives the same batch to each partition.
func produceToEach(topic string, partitions int32, acks int16, batch harness.Batch) *kmsg.ProduceRequest {
	request := harness.Produce(topic, 0, batch.Bytes())
	request.Acks = acks
	for partition := int32(1); partition < partitions; partition++ {
		entry := kmsg.ProduceRequestTopicPartition{Partition: partition, Records: batch.Bytes()}
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, entry)
	}
	return request
}

// requireProduced sends a request, of which every part must succeed.
func requireProduced(t *testing.T, conn *harness.Conn, request *kmsg.ProduceRequest) {
	t.Helper()
	for _, topic := range harness.Ask(conn, harness.ProduceVersion, request).Topics {
		for _, result := range topic.Partitions {
			harness.OK(t, result.ErrorCode, "%s-%d", topic.Topic, result.Partition)
		}
	}
}

// restartWithLog makes batches of one record the log of an empty partition 0.
// Sending a hundred thousand of them would take a request each.
func restartWithLog(t *testing.T, node *cluster.Node, topic string, batches []harness.Batch) *harness.Conn {
	require.NoError(t, node.Stop(harness.Context(t)))
	var segment []byte
	for offset, batch := range batches {
		batch.FirstOffset, batch.PartitionLeaderEpoch = int64(offset), 0
		segment = append(segment, batch.Bytes()...)
	}
	require.NoError(t, os.WriteFile(filepath.Join(node.DataDir(), topic+"-0", "00000000000000000000.log"), segment, 0o644))
	require.NoError(t, node.Start(harness.Context(t)))
	conn := harness.Dial(t, node.Address)
	conn.AwaitLeaders(topic)
	return conn
}
