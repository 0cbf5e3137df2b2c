package pollloop

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

func isData(record *kgo.Record) bool { return !record.Attrs.IsControl() }

// withoutMarkers drops what is not for the application. The position has moved past it all the same.
func withoutMarkers(records []*kgo.Record) []*kgo.Record {
	return slices.DeleteFunc(records, func(record *kgo.Record) bool { return !isData(record) })
}

// SendOffsetsToTransaction makes a commit part of a producer's open transaction. It names
// this member and its generation, so that one which has lost its partitions is refused.
func (c *Consumer) SendOffsetsToTransaction(producer *kgo.Client, id string, offsets map[Partition]int64) error {
	ctx, cancel := context.WithTimeout(c.background, c.settings.APITimeout)
	defer cancel()
	me := c.member.current()
	if me.generation == noGeneration {
		return ErrCommitFailed
	}
	for {
		err := c.commitInTransaction(ctx, me, producer, id, offsets)
		switch {
		case errors.Is(err, kerr.UnknownMemberID), errors.Is(err, kerr.IllegalGeneration):
			return ErrCommitFailed
		case err == nil, isFatal(err) && !errors.Is(err, kerr.ConcurrentTransactions):
			return err
		case !pause(ctx):
			return cli.Timeout("Timeout expired after %dms while awaiting TxnOffsetCommit", c.settings.APITimeout.Milliseconds())
		}
	}
}

func (c *Consumer) commitInTransaction(ctx context.Context, me standing, producer *kgo.Client, id string, offsets map[Partition]int64) error {
	producerID, epoch, err := producer.ProducerID(ctx)
	if err != nil {
		return err
	}
	add := kmsg.AddOffsetsToTxnRequest{TransactionalID: id, ProducerID: producerID, ProducerEpoch: epoch, Group: c.settings.GroupID}
	added, err := add.RequestWith(ctx, producer)
	if err != nil {
		return err
	}
	if added.ErrorCode != 0 {
		return kerr.ErrorForCode(added.ErrorCode)
	}

	request := kmsg.TxnOffsetCommitRequest{
		TransactionalID: id, ProducerID: producerID, ProducerEpoch: epoch,
		Group: c.settings.GroupID, InstanceID: c.settings.InstanceID, MemberID: me.id, Generation: me.generation,
	}
	for topic, numbers := range byTopic(slices.Collect(maps.Keys(offsets))) {
		row := kmsg.TxnOffsetCommitRequestTopic{Topic: topic}
		for _, number := range numbers {
			row.Partitions = append(row.Partitions, kmsg.TxnOffsetCommitRequestTopicPartition{
				Partition: number, Offset: offsets[Partition{Topic: topic, Partition: number}], LeaderEpoch: noEpoch, Metadata: new(""),
			})
		}
		request.Topics = append(request.Topics, row)
	}
	response, err := request.RequestWith(ctx, producer)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if partition.ErrorCode != 0 {
				return kerr.ErrorForCode(partition.ErrorCode)
			}
		}
	}
	return nil
}
