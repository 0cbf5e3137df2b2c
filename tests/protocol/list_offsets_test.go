package protocol

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func listOffset(c *harness.Conn, request *kmsg.ListOffsetsRequest) kmsg.ListOffsetsResponseTopicPartition {
	c.T.Helper()
	return harness.Ask(c, request.Version, request).Topics[0].Partitions[0]
}

func TestListOffsets(t *testing.T) {
	c := connect(t)
	empty, topic := c.Topic(1), c.Topic(1)
	now := time.Now().UnixMilli()
	at := func(delta int32, ms int64) kmsg.Record { return kmsg.Record{OffsetDelta: delta, TimestampDelta64: ms} }
	harness.OK(t, c.Produce(topic, harness.BatchOf(now, at(0, 0), at(1, 20), at(2, 10))).ErrorCode)
	harness.OK(t, c.Produce(topic, compressed(t, harness.BatchOf(now, at(0, 30), at(1, 50), at(2, 50), at(3, 40)), "gzip")).ErrorCode)

	type found struct{ offset, timestamp, epoch int64 }
	for name, test := range map[string]struct {
		topic     string
		timestamp int64
		want      found
	}{
		"earliest":                  {topic, harness.Earliest, found{0, -1, 0}},
		"latest":                    {topic, harness.Latest, found{7, -1, 0}},
		"before every record":       {topic, 0, found{0, now, 0}},
		"the first at or after":     {topic, now + 10, found{1, now + 20, 0}},
		"inside a compressed batch": {topic, now + 31, found{4, now + 50, 0}},
		"after every record":        {topic, now + 51, found{-1, -1, -1}},
		"the newest":                {topic, harness.MaxTimestamp, found{4, now + 50, 0}},
		"earliest of none":          {empty, harness.Earliest, found{0, -1, 0}},
		"latest of none":            {empty, harness.Latest, found{0, -1, 0}},
		"a time of none":            {empty, now, found{-1, -1, -1}},
		"the newest of none":        {empty, harness.MaxTimestamp, found{-1, -1, -1}},
	} {
		got := listOffset(c, harness.ListOffsets(test.topic, 0, test.timestamp))
		harness.Code(t, nil, got.ErrorCode, name)
		assert.Equal(t, test.want, found{got.Offset, got.Timestamp, int64(got.LeaderEpoch)}, name)
	}
	for _, version := range versionsFrom(c, kmsg.ListOffsets, 0) {
		request := harness.ListOffsets(topic, 0, harness.Latest)
		request.Version, request.IsolationLevel = version, 1
		assert.EqualValues(t, 7, listOffset(c, request).Offset, "v%d", version)
	}
}

func TestListOffsetsErrors(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	twice, laterEpoch := harness.ListOffsets(topic, 0, harness.Latest), harness.ListOffsets(topic, 0, harness.Latest)
	twice.Topics[0].Partitions = slices.Repeat(twice.Topics[0].Partitions, 2)
	laterEpoch.Topics[0].Partitions[0].CurrentLeaderEpoch = 1
	tooEarly := harness.ListOffsets(topic, 0, harness.MaxTimestamp)
	tooEarly.Version = 6
	for name, test := range map[string]struct {
		request *kmsg.ListOffsetsRequest
		want    *kerr.Error
	}{
		"unknown topic":             {harness.ListOffsets(harness.Name(t), 0, harness.Latest), kerr.UnknownTopicOrPartition},
		"unknown partition":         {harness.ListOffsets(topic, 1, harness.Latest), kerr.UnknownTopicOrPartition},
		"a partition twice":         {twice, kerr.InvalidRequest},
		"a later epoch":             {laterEpoch, kerr.UnknownLeaderEpoch},
		"the newest before v7":      {tooEarly, kerr.UnsupportedVersion},
		"an unknown negative stamp": {harness.ListOffsets(topic, 0, -99), kerr.UnsupportedVersion},
	} {
		got := listOffset(c, test.request)
		harness.Code(t, test.want, got.ErrorCode, name)
		assert.Equal(t, []int64{-1, -1, -1}, []int64{got.Offset, got.Timestamp, int64(got.LeaderEpoch)}, name)
	}
}

func TestListOffsetsForTieredStorageFindsEverythingLocal(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "a", "b", "c")
	harness.OK(t, c.DeleteRecords(topic, 1).ErrorCode)
	for name, test := range map[string]struct {
		timestamp int64
		since     int16
		offset    int64
	}{
		"the earliest local":          {-4, 8, 1},
		"the latest tiered":           {-5, 9, -1},
		"the earliest pending upload": {-6, 11, -1},
	} {
		request := harness.ListOffsets(topic, 0, test.timestamp)
		request.Version = test.since
		got := listOffset(c, request)
		harness.Code(t, nil, got.ErrorCode, name)
		assert.Equal(t, test.offset, got.Offset, name)
		request.Version--
		harness.Code(t, kerr.UnsupportedVersion, listOffset(c, request).ErrorCode, name)
	}
}

func TestListOffsetsShowsAReplicaOrAToolTheWholeLog(t *testing.T) {
	const consumer, tool, replica = -1, -2, 2
	nodes := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1})
	leader, follower := harness.Dial(t, nodes.Node(1).Address), harness.Dial(t, nodes.Node(2).Address)
	topic := leader.PlacedTopic([][]int32{{1, 2}}, "min.insync.replicas=2")
	as := func(id int32, timestamp int64) *kmsg.ListOffsetsRequest {
		request := harness.ListOffsets(topic, 0, timestamp)
		request.ReplicaID = id
		return request
	}
	now := time.Now().UnixMilli()
	harness.OK(t, leader.Produce(topic, harness.BatchOf(now, kmsg.Record{})).ErrorCode)
	assert.EqualValues(t, 1, listOffset(follower, as(tool, harness.Latest)).Offset)
	harness.Code(t, kerr.NotLeaderForPartition, listOffset(follower, as(consumer, harness.Latest)).ErrorCode)
	harness.Code(t, kerr.NotLeaderForPartition, listOffset(follower, as(replica, harness.Latest)).ErrorCode)

	nodes.Node(2).Kill()
	uncommitted := harness.Produce(topic, 0, harness.BatchOf(now+1, kmsg.Record{}).Bytes())
	uncommitted.Acks = 1
	harness.OK(t, harness.Ask(leader, harness.ProduceVersion, uncommitted).Topics[0].Partitions[0].ErrorCode)
	assert.EqualValues(t, 1, listOffset(leader, as(consumer, harness.Latest)).Offset)
	assert.EqualValues(t, -1, listOffset(leader, as(consumer, now+1)).Offset)
	for _, id := range []int32{tool, replica} {
		for timestamp, want := range map[int64]int64{harness.Earliest: 0, harness.Latest: 2, harness.MaxTimestamp: 1, now + 1: 1, now + 2: -1} {
			assert.Equal(t, want, listOffset(leader, as(id, timestamp)).Offset, "replica id %d, time %d", id, timestamp)
		}
	}
}
