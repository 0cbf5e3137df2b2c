package recovery

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	topic            = "orders"
	partition        = topic + "-0"
	group            = "billing"
	offsetsTopic     = "__consumer_offsets"
	offsetsPartition = offsetsTopic + "-0"

	batchSize       = 100
	batchesPerWrite = 10
	// A batch's timestamp is a minute after the last one's, so this gives two to a segment.
	segmentMillis = "segment.ms=90000"
)

// ask sends one request. It returns an error where harness.Ask would end the test,
// since a busy machine may move a leader at any moment.
func ask[R kmsg.Response](s *scene, address string, version int16, request harness.Request[R]) (response R, err error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
	defer cancel()
	request.SetVersion(version)
	answer, err := cluster.Request(ctx, address, request)
	if err != nil {
		return response, err
	}
	return answer.(R), nil
}

func askLeader[R kmsg.Response](s *scene, topic string, version int16, request harness.Request[R]) (response R, err error) {
	state, err := s.describe(s.running()[0], topic)
	if err != nil {
		return response, err
	}
	if state.LeaderID < 0 {
		return response, fmt.Errorf("%s has no leader: %+v", topic, state)
	}
	return ask(s, s.Node(state.LeaderID).Address, version, request)
}

func (s *scene) aliveTo(broker *cluster.Node) (ids []int32, err error) {
	response, err := ask(s, broker.Address, 1, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}})
	if err != nil {
		return nil, err
	}
	for _, alive := range response.Brokers {
		ids = append(ids, alive.NodeID)
	}
	return ids, nil
}

func (s *scene) describe(broker *cluster.Node, topic string) (state kmsg.DescribeTopicPartitionsResponseTopicPartition, err error) {
	response, err := ask(s, broker.Address, 0, &kmsg.DescribeTopicPartitionsRequest{
		Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: topic}}, ResponsePartitionLimit: 1,
	})
	if err == nil {
		err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
	}
	if err != nil {
		return state, err
	}
	return response.Topics[0].Partitions[0], nil
}

func (s *scene) leader(topic string) int32 {
	s.t.Helper()
	state, err := s.describe(s.running()[0], topic)
	require.NoError(s.t, err)
	return state.LeaderID
}

func (s *scene) dial() *harness.Conn { return harness.Dial(s.t, s.running()[0].Address) }

// fill makes the topic on every broker, and has each copy 1,000 records and a commit.
func (s *scene) fill(topicSettings ...string) {
	s.t.Helper()
	c := s.dial()
	settings := append([]string{segmentMillis, "retention.ms=-1"}, topicSettings...)
	c.Create(harness.NewPlacedTopic(topic, [][]int32{s.brokerIDs()}, settings...))
	c.Member(group, topic) // the first search for a coordinator makes the offsets topic
	s.awaitInSync()
	s.write()
	s.awaitInSync()
}

// write has 1,000 more records acknowledged, and commits the end of them.
func (s *scene) write() {
	s.t.Helper()
	s.produce(batchesPerWrite)
	s.commit()
}

// produce fails unless each batch follows straight on the last acknowledged record.
func (s *scene) produce(batches int) {
	s.t.Helper()
	producer := s.dial().ProducerID()
	for i := range batches {
		next := len(s.records)
		values := make([]string, batchSize)
		for j := range values {
			values[j] = fmt.Sprintf("record %d of producer %d", next+j, producer)
		}
		batch := harness.NewBatch(values...).From(producer, 0, int32(i*batchSize))
		batch.FirstTimestamp = time.Date(2025, 1, 1, 0, next/batchSize, 0, 0, time.UTC).UnixMilli()
		batch.MaxTimestamp = batch.FirstTimestamp
		var produced kmsg.ProduceResponseTopicPartition
		harness.Wait(s.t, func() error {
			response, err := askLeader(s, topic, harness.ProduceVersion, harness.Produce(topic, 0, batch.Bytes()))
			if err != nil {
				return err
			}
			produced = response.Topics[0].Partitions[0]
			return kerr.ErrorForCode(produced.ErrorCode)
		})
		require.EqualValues(s.t, next, produced.BaseOffset, "the end of the leader's log")
		s.records = append(s.records, values...)
	}
}

func (s *scene) commit() {
	s.t.Helper()
	outsider := harness.Member{Group: group, Subscribed: topic, Generation: -1}
	s.committed = int64(len(s.records))
	harness.Wait(s.t, func() error {
		response, err := askLeader(s, offsetsTopic, 8, outsider.CommitRequest(0, s.committed))
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
}

// deleteFirstSegment deletes its records on purpose, and waits until its files are gone.
func (s *scene) deleteFirstSegment() {
	s.t.Helper()
	s.deleted = 2 * batchSize
	harness.Wait(s.t, func() error {
		response, err := askLeader(s, topic, 2, &kmsg.DeleteRecordsRequest{TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.DeleteRecordsRequestTopic{{
			Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: int64(s.deleted)}},
		}}})
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
	for _, broker := range s.running() {
		harness.WaitFor(s.t, "the first segment", fmt.Sprintf("%020d.log", s.deleted), func() string {
			return filepath.Base(s.segments(broker.ID, partition)[0])
		})
	}
}

func (s *scene) fetchCommit() (offset int64) {
	s.t.Helper()
	harness.Wait(s.t, func() error {
		response, err := askLeader(s, offsetsTopic, 7, &kmsg.OffsetFetchRequest{
			Group: group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: topic, Partitions: []int32{0}}},
		})
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		if err == nil {
			offset = response.Topics[0].Partitions[0].Offset
		}
		return err
	})
	return offset
}

// consume reads up to the last acknowledged offset.
func (s *scene) consume() (values []string) {
	s.t.Helper()
	for s.deleted+len(values) < len(s.records) {
		offset := int64(s.deleted + len(values))
		harness.Wait(s.t, func() error {
			response, err := askLeader(s, topic, harness.FetchVersion, harness.Fetch(topic, 0, offset))
			if err != nil {
				return err
			}
			fetched := response.Topics[0].Partitions[0]
			require.NotEqual(s.t, kerr.OffsetOutOfRange.Code, fetched.ErrorCode, "offset %d is gone", offset)
			if len(fetched.RecordBatches) == 0 {
				return fmt.Errorf("nothing at offset %d: error %d", offset, fetched.ErrorCode)
			}
			values = append(values, harness.Values(harness.Records(s.t, fetched))...)
			return nil
		})
	}
	return values
}

// awaitInSync waits until every running broker says that each of them is in both ISRs.
func (s *scene) awaitInSync() {
	s.t.Helper()
	harness.Wait(s.t, func() error {
		for _, asked := range s.running() {
			for _, name := range []string{topic, offsetsTopic} {
				state, err := s.describe(asked, name)
				if err != nil {
					return err
				}
				for _, broker := range s.Brokers {
					if slices.Contains(state.ISR, broker.ID) != broker.Running() {
						return fmt.Errorf("%s has leader %d, ISR %v and ELR %v", name, state.LeaderID, state.ISR, state.EligibleLeaderReplicas)
					}
				}
			}
		}
		return nil
	})
}

// requireWhole checks that, with nobody's help, the cluster serves the commit and
// every record, takes more, and has them all in the files of each running broker.
func (s *scene) requireWhole() {
	s.t.Helper()
	s.awaitInSync()
	s.produce(1)
	require.Equal(s.t, s.committed, s.fetchCommit(), "the group's commit")
	s.requireRecords(s.records[s.deleted:], s.consume(), "what a consumer reads")
	s.awaitInSync()
	for _, broker := range s.running() {
		s.requireRecords(s.records[s.deleted:], s.valuesIn(s.segments(broker.ID, partition)), fmt.Sprint("the files of broker ", broker.ID))
	}
}

// requireRecords does not print thousands of records when they differ.
func (s *scene) requireRecords(want, got []string, where string) {
	s.t.Helper()
	require.Equal(s.t, len(want), len(got), "the number of records in %s", where)
	for i := range want {
		require.Equal(s.t, want[i], got[i], where)
	}
}

// requireOffline checks that neither the topic nor the group has a leader.
func (s *scene) requireOffline() {
	s.t.Helper()
	for _, name := range []string{topic, offsetsTopic} {
		require.EqualValues(s.t, -1, s.leader(name), "the leader of %s", name)
	}
}

// electUncleanly asks with the tool, for the topic and for the group's commits.
func (s *scene) electUncleanly() {
	s.t.Helper()
	for _, name := range []string{topic, offsetsTopic} {
		harness.Run(s.t, "", glass(s.t), "leader-election", "--bootstrap-server", s.running()[0].Address,
			"--election-type", "UNCLEAN", "--topic", name, "--partition", "0")
	}
}

// giveUp takes the records from an offset on for lost, and returns them.
func (s *scene) giveUp(offset int) (lost []string) {
	lost = slices.Clone(s.records[offset:])
	s.records = s.records[:offset]
	return lost
}
