package limits

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestAPartitionWithTooManyProducersForgetsTheLongestIdle(t *testing.T) {
	t.Parallel()
	const limit = 100_000
	harness.GlassOnly(t, "it has no such limit")
	node := harness.Start(t, cluster.Spec{}).Brokers[0]
	topic := harness.Dial(t, node.Address).Topic(1)
	var batches []harness.Batch
	for id := range int64(limit) {
		batches = append(batches, batchAt(anHourAgo+id, "").From(id, 0, 0))
	}
	conn := restartWithLog(t, node, topic, batches)

	// Only a producer that is remembered can be told that it has skipped a number.
	skip := func(id int64) int16 { return conn.Produce(topic, harness.NewBatch("").From(id, 0, 50)).ErrorCode }
	harness.Code(t, kerr.OutOfOrderSequenceNumber, skip(1), "up to the limit, all are remembered")
	harness.OK(t, conn.Produce(topic, harness.NewBatch("busy again").From(0, 0, 1)).ErrorCode)
	harness.OK(t, conn.Produce(topic, harness.NewBatch("one too many").From(limit, 0, 0)).ErrorCode)

	harness.Code(t, nil, skip(1), "the longest idle is forgotten")
	for _, id := range []int64{0, limit - 1, limit} {
		harness.Code(t, kerr.OutOfOrderSequenceNumber, skip(id), "producer %d wrote lately", id)
	}
}
