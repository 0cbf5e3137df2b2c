package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func onlyProducer(t *testing.T, c *harness.Conn, topic string) kmsg.DescribeProducersResponseTopicPartitionActiveProducer {
	request := &kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: topic, Partitions: []int32{0}}}}
	active := harness.Ask(c, 0, request).Topics[0].Partitions[0].ActiveProducers
	require.Len(t, active, 1)
	return active[0]
}

func TestATransactionIsDescribedByItsCoordinatorAndItsPartitions(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		assert.EqualValues(t, -1, p.Describe().StartTimestamp)
		c.Append(topic, "plain")
		p.Write(c, topic, harness.NewBatch("a", "b"))
		described := p.Describe()
		assert.Equal(t, "Ongoing", described.State)
		assert.Equal(t, p.TimeoutMillis, described.TimeoutMillis)
		assert.Positive(t, described.StartTimestamp)
		require.Len(t, described.Topics, 1)
		assert.Equal(t, []int32{0}, described.Topics[0].Partitions)
		open := onlyProducer(t, c, topic)
		assert.EqualValues(t, 1, open.CurrentTxnStartOffset)
		assert.EqualValues(t, -1, open.CoordinatorEpoch)

		p.Finish(commit)
		assert.Empty(t, p.Describe().Topics)
		ended := onlyProducer(t, c, topic)
		assert.EqualValues(t, -1, ended.CurrentTxnStartOffset)
		assert.EqualValues(t, 0, ended.CoordinatorEpoch)
		assert.EqualValues(t, p.Epoch, ended.ProducerEpoch)
		assert.Equal(t, map[bool]int32{false: 1, true: -1}[p.NewProtocol], ended.LastSequence)
	})
}

func TestTransactionsAreListedByFilter(t *testing.T) {
	c := connect(t)
	name := harness.Name(t)
	idle, busy := c.Transactor(name+"-idle", true), c.Transactor(name+"-busy", true)
	busy.Write(c, c.Topic(1), harness.NewBatch("a"))
	list := func(request kmsg.ListTransactionsRequest) (ids []string) {
		if request.DurationFilterMillis == 0 {
			request.DurationFilterMillis = -1
		}
		for _, state := range harness.Ask(c, 2, &request).TransactionStates {
			ids = append(ids, state.TransactionalID)
		}
		return ids
	}
	both := new(name + "-.*")
	assert.ElementsMatch(t, []string{idle.ID, busy.ID}, list(kmsg.ListTransactionsRequest{TransactionalIDPattern: both}))
	assert.Empty(t, list(kmsg.ListTransactionsRequest{TransactionalIDPattern: &name}), "a pattern must match the whole id")
	assert.Equal(t, []string{busy.ID}, list(kmsg.ListTransactionsRequest{TransactionalIDPattern: both, StateFilters: []string{"Ongoing"}}))
	assert.Equal(t, []string{idle.ID}, list(kmsg.ListTransactionsRequest{ProducerIDFilters: []int64{idle.ProducerID}}))
	assert.NotContains(t, list(kmsg.ListTransactionsRequest{DurationFilterMillis: 3_600_000}), busy.ID)

	unknown := harness.Ask(c, 0, &kmsg.ListTransactionsRequest{StateFilters: []string{"Sleeping"}})
	assert.Equal(t, []string{"Sleeping"}, unknown.UnknownStateFilters)
	assert.Empty(t, unknown.TransactionStates)
	harness.Code(t, kerr.InvalidRegularExpression, harness.Ask(c, 2, &kmsg.ListTransactionsRequest{TransactionalIDPattern: new("(")}).ErrorCode)
}

func writeMarker(c *harness.Conn, topic string, marker kmsg.WriteTxnMarkersRequestMarker) int16 {
	marker.Topics = []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: topic, Partitions: []int32{0}}}
	response := harness.Ask(c, 2, &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{marker}})
	return response.Markers[0].Topics[0].Partitions[0].ErrorCode
}

func TestAMarkerThatComesLateEndsNothing(t *testing.T) {
	c := connect(t)
	p, topic := c.Transactor(harness.Name(t), true), c.Topic(1)
	p.Write(c, topic, harness.NewBatch("first"))
	p.Finish(commit)
	p.Write(c, topic, harness.NewBatch("second"))
	repeated := kmsg.WriteTxnMarkersRequestMarker{ProducerID: p.ProducerID, ProducerEpoch: p.Epoch, Committed: true, TransactionVersion: 2}
	harness.Code(t, kerr.InvalidProducerEpoch, writeMarker(c, topic, repeated))
	deposed := kmsg.WriteTxnMarkersRequestMarker{ProducerID: p.ProducerID, ProducerEpoch: p.Epoch, CoordinatorEpoch: -1}
	harness.Code(t, kerr.TransactionCoordinatorFenced, writeMarker(c, topic, deposed))
	harness.Code(t, kerr.UnknownTopicOrPartition, writeMarker(c, "no-such-topic", repeated))
	assert.EqualValues(t, 2, stableOffset(c, topic, harness.Latest))

	byOperator := kmsg.WriteTxnMarkersRequestMarker{ProducerID: p.ProducerID, ProducerEpoch: p.Epoch}
	harness.OK(t, writeMarker(c, topic, byOperator))
	assert.EqualValues(t, 4, stableOffset(c, topic, harness.Latest))
	assert.Equal(t, []string{"first"}, c.ReadCommitted(topic, 0))
}

func TestTheTransactionVersionIsAdvertised(t *testing.T) {
	response := harness.Ask(connect(t), 4, &kmsg.ApiVersionsRequest{ClientSoftwareName: "test", ClientSoftwareVersion: "1"})
	assert.Contains(t, response.SupportedFeatures, kmsg.ApiVersionsResponseSupportedFeature{Name: "transaction.version", MaxVersion: 2})
	assert.Contains(t, response.FinalizedFeatures,
		kmsg.ApiVersionsResponseFinalizedFeature{Name: "transaction.version", MinVersionLevel: 2, MaxVersionLevel: 2})
}
