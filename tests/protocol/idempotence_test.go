package protocol

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestInitProducerIDGivesANewIDEachTime(t *testing.T) {
	c := connect(t)
	first := c.ProducerID()
	ids := []int64{first}
	for _, version := range versionsFrom(c, kmsg.InitProducerID, 0) {
		// Without a transactional id, a producer that names its old id gets a new one too.
		response := harness.Ask(c, version, &kmsg.InitProducerIDRequest{ProducerID: first, ProducerEpoch: 3})
		harness.OK(t, response.ErrorCode)
		assert.Zero(t, response.ProducerEpoch)
		assert.NotContains(t, ids, response.ProducerID)
		ids = append(ids, response.ProducerID)
	}
}

func TestInitProducerIDErrors(t *testing.T) {
	c := connect(t)
	for name, request := range map[string]*kmsg.InitProducerIDRequest{
		"an empty transactional id": {TransactionalID: new(""), ProducerID: -1, ProducerEpoch: -1},
		"an id without an epoch":    {ProducerID: 5, ProducerEpoch: -1},
	} {
		response := harness.Ask(c, 4, request)
		harness.Code(t, kerr.InvalidRequest, response.ErrorCode, name)
		assert.EqualValues(t, -1, response.ProducerID, name)
	}
}

func TestSequenceNumbers(t *testing.T) {
	c := connect(t)
	topic, producer := c.Topic(1), c.ProducerID()
	for _, step := range []struct {
		what     string
		epoch    int16
		sequence int32
		want     *kerr.Error
		offset   int64
	}{
		{"the first batch", 0, 0, nil, 0},
		{"the same again", 0, 0, nil, 0},
		{"a gap", 0, 3, kerr.OutOfOrderSequenceNumber, -1},
		{"an overlap", 0, 1, kerr.OutOfOrderSequenceNumber, -1},
		{"the second", 0, 2, nil, 2},
		{"the third", 0, 4, nil, 4},
		{"the fourth", 0, 6, nil, 6},
		{"the fifth", 0, 8, nil, 8},
		{"the first, still among the last five", 0, 0, nil, 0},
		{"the sixth", 0, 10, nil, 10},
		{"the first, now forgotten", 0, 0, kerr.OutOfOrderSequenceNumber, -1},
		{"a new epoch that does not start at 0", 1, 12, kerr.OutOfOrderSequenceNumber, -1},
		{"a new epoch", 1, 0, nil, 12},
		{"the old epoch", 0, 12, kerr.InvalidProducerEpoch, -1},
	} {
		produced := c.Produce(topic, harness.NewBatch("a", "b").From(producer, step.epoch, step.sequence))
		harness.Code(t, step.want, produced.ErrorCode, step.what)
		assert.Equal(t, step.offset, produced.BaseOffset, step.what)
	}
	assert.EqualValues(t, 14, c.Offset(topic, harness.Latest))
}

// Retention may have deleted all that a producer wrote, so a partition cannot
// insist that a producer it does not know starts at 0.
func TestAnUnknownProducerMayStartAtAnySequence(t *testing.T) {
	c := connect(t)
	topic, producer := c.Topic(1), c.ProducerID()
	harness.Code(t, nil, c.Produce(topic, harness.NewBatch("a", "b").From(producer, 0, math.MaxInt32)).ErrorCode)
	harness.Code(t, nil, c.Produce(topic, harness.NewBatch("c").From(producer, 0, 1)).ErrorCode, "the sequence wraps round to 0")
}

func TestARepeatedBatchIsKnownAfterARestart(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"broker.session.timeout.ms": "3000"}}).Node(1)
	c := harness.Dial(t, node.Address)
	topic, producer := c.Topic(1), c.ProducerID()
	stop := func() { require.NoError(t, node.Stop(harness.Context(t))) }

	for sequence, end := range []func(){node.Kill, stop, node.Kill} {
		harness.OK(t, c.Produce(topic, harness.NewBatch("a").From(producer, 0, int32(sequence))).ErrorCode)
		end()
		require.NoError(t, node.Start(harness.Context(t)))
		c = harness.Dial(t, node.Address)
		c.AwaitLeaders(topic)
		// Only the last batch is asked for: a snapshot of Kafka's keeps no more.
		requireKnownBatches(c, topic, producer, int32(sequence), int32(sequence))
		assert.Greater(t, c.ProducerID(), producer, "an id is never given twice")
	}
}

func TestARepeatedBatchIsKnownAfterAFailover(t *testing.T) {
	t.Parallel()
	two := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Settings: map[string]string{"broker.session.timeout.ms": "3000"}})
	c := harness.Dial(t, two.Node(1).Address)
	topic, producer := c.PlacedTopic([][]int32{{1, 2}}), c.ProducerID()
	for sequence := range int32(3) {
		harness.OK(t, c.Produce(topic, harness.NewBatch("a").From(producer, 0, sequence)).ErrorCode)
	}

	two.Node(1).Kill()
	c = harness.Dial(t, two.Node(2).Address)
	c.AwaitLeaders(topic)
	requireKnownBatches(c, topic, producer, 0, 2)
}

// requireKnownBatches sends again the batches, of one record each, that end a log.
func requireKnownBatches(c *harness.Conn, topic string, producer int64, first, last int32) {
	c.T.Helper()
	for sequence := first; sequence <= last; sequence++ {
		produced := c.Produce(topic, harness.NewBatch("a").From(producer, 0, sequence))
		harness.OK(c.T, produced.ErrorCode)
		require.EqualValues(c.T, sequence, produced.BaseOffset)
	}
	gap := c.Produce(topic, harness.NewBatch("a").From(producer, 0, last+2))
	harness.Code(c.T, kerr.OutOfOrderSequenceNumber, gap.ErrorCode)
	require.EqualValues(c.T, last+1, c.Offset(topic, harness.Latest))
}
