package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/tests/harness"
)

func TestDeleteRecords(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "a", "b", "c", "d")
	for _, step := range []struct {
		what         string
		offset       int64
		want         *kerr.Error
		lowWatermark int64
	}{
		{"inside a batch", 2, nil, 2},
		{"before the start", 1, nil, 2},
		{"past the end", 5, kerr.OffsetOutOfRange, -1},
		{"negative", -2, kerr.OffsetOutOfRange, -1},
	} {
		deleted := c.DeleteRecords(topic, step.offset)
		harness.Code(t, step.want, deleted.ErrorCode, step.what)
		assert.Equal(t, step.lowWatermark, deleted.LowWatermark, step.what)
	}
	assert.Equal(t, []string{"c", "d"}, harness.Values(c.ReadAll(topic, 0)))
	assert.EqualValues(t, 2, c.Offset(topic, 0), "a look-up by time finds no deleted record")

	assert.EqualValues(t, 4, c.DeleteRecords(topic, -1).LowWatermark, "-1 is the high watermark")
	produced := c.Produce(topic, harness.NewBatch("e"))
	assert.Equal(t, []int64{4, 4}, []int64{produced.BaseOffset, produced.LogStartOffset})
}

func TestDeleteRecordsErrors(t *testing.T) {
	c := connect(t)
	harness.Code(t, kerr.UnknownTopicOrPartition, c.DeleteRecords(harness.Name(t), 0).ErrorCode)
	harness.Code(t, kerr.PolicyViolation, c.DeleteRecords(c.Topic(1, "cleanup.policy=compact"), 0).ErrorCode)
}

func TestDeleteRecordsHoldsOnTheNextLeader(t *testing.T) {
	three := harness.Three(t)
	c := harness.Dial(t, three.Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "a", "b", "c")
	assert.EqualValues(t, 2, c.DeleteRecords(topic, 2).LowWatermark)

	assert.Equal(t, []string{"c"}, harness.Values(moveLeader(t, topic, 2, 1).ReadAll(topic, 0)))
}
