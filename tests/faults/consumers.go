package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// A commit that its sender gave up on may arrive after a later one and undo it,
// on any Kafka. So those who commit wait longer than any fault lasts.
const commitPatience = time.Minute

var groups = map[string]kgo.GroupBalancer{
	"eager": kgo.RangeBalancer(), "cooperative": kgo.CooperativeStickyBalancer(), serverSideGroup: kgo.StickyBalancer(),
}

// consume is one member of a group after another, each leaving after a while.
func (s *stage) consume(ctx context.Context, group string, random *rand.Rand) {
	for ctx.Err() == nil {
		options := []kgo.Opt{
			kgo.ConsumerGroup(group), kgo.Balancers(groups[group]), kgo.ConsumeTopics("three", "two", "one"),
			kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.RequestTimeoutOverhead(commitPatience), kgo.WithContext(ctx),
			kgo.SessionTimeout(2 * suspicion), kgo.RebalanceTimeout(2 * suspicion), kgo.HeartbeatInterval(suspicion / 4), kgo.FetchMaxWait(suspicion / 2),
		}
		member := s.newOwner()
		if group == serverSideGroup {
			options = append(options, member.options()...)
		}
		client := s.client(options...)
		life, end := context.WithTimeout(ctx, time.Duration(10+random.IntN(30))*time.Second)
		for pause(life, 4*pace()) {
			s.pollAndCommit(ctx, group, member, client, client.PollFetches(life))
			client.AllowRebalance()
		}
		end()
		client.CloseAllowingRebalance()
	}
}

func (s *stage) pollAndCommit(ctx context.Context, group string, member *owner, client *kgo.Client, fetches kgo.Fetches) {
	next := map[partition]int64{}
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if count := len(fetched.Records); count > 0 {
			p := partition{fetched.Topic, fetched.Partition}
			s.poll(group, p, plain(fetched.Records))
			next[p] = fetched.Records[count-1].Offset + 1
		}
	})
	began := time.Now()
	if len(next) > 0 && client.CommitRecords(ctx, fetches.Records()...) == nil {
		member.confirm(began)
		for p, offset := range next {
			s.commit(group, p, offset, began)
		}
	}
}

// A marker's key is a version and a type, of two bytes each.
var markerKeys = map[string]outcome{"\x00\x00\x00\x00": aborted, "\x00\x00\x00\x01": committed}

func plain(fetched []*kgo.Record) (records []record) {
	for _, r := range fetched {
		value := string(r.Value)
		if r.Attrs.IsControl() {
			value = marker(markerKeys[string(r.Key)], r.ProducerID)
		}
		records = append(records, record{r.Offset, value})
	}
	return records
}

const countingGroup = "counting"

// count commits 1, 2, 3 and so on, and reads the offset back before each. A
// member of a group reads it only after a rebalance, and so would seldom notice
// that a new coordinator had lost one.
func (s *stage) count(ctx context.Context, random *rand.Rand) {
	for next := int64(1); pause(ctx, 2*pace()); {
		found, err := ask(ctx, s.advertised[1+random.Int32N(brokerCount)], &kmsg.FindCoordinatorRequest{CoordinatorKey: countingGroup})
		if err != nil || found.ErrorCode != 0 {
			continue
		}
		conn, err := cluster.Dial(ctx, s.advertised[found.NodeID])
		if err != nil {
			continue
		}
		for ; err == nil && pause(ctx, 2*pace()); next++ {
			err = s.readThenCommit(ctx, conn, next)
		}
		_ = conn.Close()
	}
}

func (s *stage) readThenCommit(ctx context.Context, conn *cluster.Conn, offset int64) error {
	ctx, cancel := context.WithTimeout(ctx, commitPatience)
	defer cancel()
	p, began := partitions[0], time.Now()
	read, err := committedOffset(ctx, conn, countingGroup, p)
	if err != nil {
		return err
	}
	// A deposed coordinator may answer a read with old news, as Kafka's may. It
	// cannot take a commit, so that is what makes the read count.
	if err := commitOffset(ctx, conn, countingGroup, p, offset); err != nil {
		return err
	}
	s.commit(countingGroup, p, read, began)
	s.commit(countingGroup, p, offset, began)
	return nil
}

func committedOffset(ctx context.Context, conn *cluster.Conn, group string, p partition) (int64, error) {
	response, err := conn.Request(ctx, &kmsg.OffsetFetchRequest{
		Version: 1, Group: group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: p.Topic, Partitions: []int32{p.Index}}},
	})
	if err != nil {
		return -1, err
	}
	result := response.(*kmsg.OffsetFetchResponse).Topics[0].Partitions[0]
	return result.Offset, kerr.ErrorForCode(result.ErrorCode)
}

func commitOffset(ctx context.Context, conn *cluster.Conn, group string, p partition, offset int64) error {
	response, err := conn.Request(ctx, &kmsg.OffsetCommitRequest{
		Version: 5, Group: group, Generation: -1,
		Topics: []kmsg.OffsetCommitRequestTopic{{Topic: p.Topic, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: p.Index, Offset: offset}}}},
	})
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.(*kmsg.OffsetCommitResponse).Topics[0].Partitions[0].ErrorCode)
}
