package protocol

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestProduceAtEveryVersion(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	for i, version := range versionsFrom(c, kmsg.Produce, 3) {
		request := harness.Produce(topic, 0, harness.NewBatch("a", "b").Bytes())
		request.Topics[0].TopicID = idOf(c, topic)
		produced := harness.Ask(c, version, request).Topics[0].Partitions[0]
		harness.OK(t, produced.ErrorCode, "v%d", version)
		assert.EqualValues(t, 2*i, produced.BaseOffset)
		assert.EqualValues(t, -1, produced.LogAppendTime)
		assert.Equal(t, version >= 5, produced.LogStartOffset == 0, "v%d", version)
	}
}

// Older librdkafka compresses only if Produce is advertised from version 0.
func TestProduceBelowVersionThreeIsAdvertisedAndRefused(t *testing.T) {
	topic := connect(t).Topic(1)
	for version := range int16(3) {
		c := connect(t)
		assert.Contains(t, versionsFrom(c, kmsg.Produce, 0), version)
		c.Post(version, harness.Produce(topic, 0, harness.NewBatch("a").Bytes()))
		c.RequireClosed()
	}
	assert.Zero(t, connect(t).Offset(topic, harness.Latest))
}

func TestProduceWithAcksZeroGetsNoResponse(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	request := harness.Produce(topic, 0, harness.NewBatch("a").Bytes())
	request.Acks = 0
	c.Post(harness.ProduceVersion, request)
	assert.EqualValues(t, 1, c.Append(topic, "b"), "the next response is that of the next request")

	// Closing is the only way to tell this producer that its metadata is stale.
	request.Topics[0].Partitions[0].Partition = 1
	c.Post(harness.ProduceVersion, request)
	c.RequireClosed()
}

func TestProduceErrors(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	batch := harness.NewBatch("a").Bytes()
	twoAcks := harness.Produce(topic, 0, batch)
	twoAcks.Acks = 2
	for name, test := range map[string]struct {
		request *kmsg.ProduceRequest
		want    *kerr.Error
	}{
		"unknown topic":      {harness.Produce(harness.Name(t), 0, batch), kerr.UnknownTopicOrPartition},
		"illegal name":       {harness.Produce("../up", 0, batch), kerr.UnknownTopicOrPartition},
		"unknown partition":  {harness.Produce(topic, 1, batch), kerr.UnknownTopicOrPartition},
		"negative partition": {harness.Produce(topic, -1, batch), kerr.UnknownTopicOrPartition},
		"acks=2":             {twoAcks, kerr.InvalidRequiredAcks},
	} {
		produced := harness.Ask(c, harness.ProduceVersion, test.request).Topics[0].Partitions[0]
		harness.Code(t, test.want, produced.ErrorCode, name)
		assert.Equal(t, []int64{-1, -1, -1}, []int64{produced.BaseOffset, produced.LogAppendTime, produced.LogStartOffset}, name)
	}
	assert.Zero(t, c.Offset(topic, harness.Latest))
}

func TestProduceToAnUnknownTopicID(t *testing.T) {
	c := connect(t)
	request := harness.Produce("", 0, harness.NewBatch("a").Bytes())
	request.Topics[0].TopicID = unknownID
	response := harness.Ask(c, 13, request).Topics[0]
	assert.Equal(t, unknownID, response.TopicID)
	harness.Code(t, kerr.UnknownTopicID, response.Partitions[0].ErrorCode)
}

func TestProduceToTheOffsetsTopicIsRefused(t *testing.T) {
	c := connect(t)
	harness.Ask(c, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: harness.Name(t)})
	c.AwaitLeaders("__consumer_offsets")
	assert.True(t, c.Metadata("__consumer_offsets").Topics[0].IsInternal)
	harness.Code(t, kerr.InvalidTopicException, c.Produce("__consumer_offsets", harness.NewBatch("a")).ErrorCode)
}

func TestOnePartitionsErrorDoesNotFailTheOthers(t *testing.T) {
	c := connect(t)
	topic := c.Topic(2)
	good := harness.NewBatch("a").Bytes()
	corrupt := slices.Clone(good)
	corrupt[len(corrupt)-2] ^= 1
	request := harness.Produce(topic, 0, nil)
	request.Topics[0].Partitions = []kmsg.ProduceRequestTopicPartition{
		{Partition: 0, Records: corrupt}, {Partition: 1, Records: good}, {Partition: 2, Records: good},
	}
	codes := map[int32]int16{}
	for _, produced := range harness.Ask(c, harness.ProduceVersion, request).Topics[0].Partitions {
		codes[produced.Partition] = produced.ErrorCode
	}
	assert.Equal(t, map[int32]int16{0: kerr.CorruptMessage.Code, 1: 0, 2: kerr.UnknownTopicOrPartition.Code}, codes)
	assert.Empty(t, c.ReadAll(topic, 0))
	assert.Len(t, c.ReadAll(topic, 1), 1)
}

// min.insync.replicas counts for no more than the replicas that there are.
func TestProduceToOneReplicaWithAMinimumOfTwo(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "min.insync.replicas=2")
	harness.Code(t, nil, c.Produce(topic, harness.NewBatch("a")).ErrorCode)
}

func TestOnlyTheLeaderServesClients(t *testing.T) {
	three := harness.Three(t)
	topic := harness.Dial(t, three.Node(1).Address).PlacedTopic([][]int32{{1, 2}})
	for id, role := range map[int32]string{2: "follower", 3: "not a replica"} {
		c := harness.Dial(t, three.Node(id).Address)
		c.AwaitLeaders(topic)
		notLeader := kerr.NotLeaderForPartition
		harness.Code(t, notLeader, c.Produce(topic, harness.NewBatch("a")).ErrorCode, role)
		harness.Code(t, notLeader, harness.Ask(c, 10, harness.Fetch(topic, 0, 0)).Topics[0].Partitions[0].ErrorCode, role)
		harness.Code(t, notLeader, harness.Ask(c, 7, harness.ListOffsets(topic, 0, harness.Latest)).Topics[0].Partitions[0].ErrorCode, role)
		harness.Code(t, notLeader, c.DeleteRecords(topic, 0).ErrorCode, role)
		harness.Code(t, notLeader, endOfEpoch(c, topic, -1, 0).ErrorCode, role)
	}
}
