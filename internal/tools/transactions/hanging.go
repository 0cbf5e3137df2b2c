package transactions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// A transaction hangs when a partition has it open and no coordinator knows that. No marker
// will ever come, so read_committed consumers stop there until someone aborts it (KIP-664).

//nolint:staticcheck // Kafka's words
func findHangingCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("find-hanging", "Find the open transactions that no coordinator will ever end", "--broker-id 1")
	addPartitionFlags(command, " to search")
	command.Flags().Int32("broker-id", 0, "search the replicas on the broker with this `ID`")
	minutes := command.Flags().Int32("max-transaction-timeout", 15, "pass over a producer that has written in the last so many `MINUTES`")
	command.RunE = func(*cobra.Command, []string) error {
		s := scopeOf(command)
		if s.topic == nil && s.broker == nil {
			return errors.New("The `find-hanging` command requires either --topic or --broker-id to limit the scope of the search")
		}
		if s.topic == nil && s.partition != nil {
			return errors.New("The --partition argument requires --topic to be provided")
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error { return t.printHanging(ctx, s, int64(*minutes)) })
	}
	return command
}

func (t *tool) printHanging(ctx context.Context, s scope, minutes int64) error {
	const minute = 60_000
	producers, err := t.producers(ctx, s)
	if err != nil {
		return failed("describe producers", err)
	}
	now := time.Now().UnixMilli()
	suspects := slices.DeleteFunc(producers, func(p producer) bool {
		return p.CurrentTxnStartOffset < 0 || now-p.LastTimestamp <= minutes*minute
	})
	known, err := t.partitionsKnownToCoordinators(ctx, suspects)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, p := range suspects {
		if !known[p.ProducerID].Lookup(p.Topic, p.Partition) {
			rows = append(rows, []any{
				p.Topic, p.Partition, p.ProducerID, p.ProducerEpoch, p.CoordinatorEpoch, p.CurrentTxnStartOffset, p.LastTimestamp,
				(now - p.LastTimestamp) / minute,
			})
		}
	}
	t.printTable([]any{"Topic", "Partition", "ProducerId", "ProducerEpoch", "CoordinatorEpoch", "StartOffset", "LastTimestamp", "Duration(min)"}, rows)
	return nil
}

// partitionsKnownToCoordinators says, by producer id, which partitions can still expect a marker.
func (t *tool) partitionsKnownToCoordinators(ctx context.Context, producers []producer) (map[int64]kadm.TopicsSet, error) {
	if len(producers) == 0 {
		return nil, nil // an empty filter would list every id
	}
	request := kmsg.NewPtrListTransactionsRequest()
	for _, p := range producers {
		request.ProducerIDFilters = append(request.ProducerIDFilters, p.ProducerID)
	}
	listed, err := t.list(ctx, request)
	if err != nil {
		return nil, failed("list transactions", err)
	}
	known := map[int64]kadm.TopicsSet{}
	for _, l := range listed {
		described, err := t.describe(ctx, l.TxnID)
		if err != nil && !errors.Is(err, kerr.TransactionalIDNotFound) {
			return nil, failed("describe transaction state of transactional-id `"+l.TxnID+"`", err)
		}
		known[l.ProducerID] = described.Topics
	}
	return known, nil
}

func abortCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("abort", "Write an abort marker to one partition, without the coordinator: only for a transaction that hangs",
		"--topic orders --partition 0 --start-offset 42")
	addPartitionFlags(command, " (required)")
	flags := command.Flags()
	start := flags.Int64("start-offset", 0, "the `OFFSET` at which the transaction begins")
	var marker kadm.TxnMarkers
	flags.Int64Var(&marker.ProducerID, "producer-id", 0, "the producer's `ID`, in place of --start-offset")
	flags.Int16Var(&marker.ProducerEpoch, "producer-epoch", 0, "the producer's `EPOCH`, with --producer-id")
	flags.Int32Var(&marker.CoordinatorEpoch, "coordinator-epoch", 0, "its coordinator's `EPOCH`, with --producer-id")
	command.RunE = func(*cobra.Command, []string) error {
		if err := checkAbortFlags(command); err != nil {
			return err
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error {
			if flags.Changed("start-offset") {
				return t.abortFrom(ctx, scopeOf(command), *start)
			}
			return t.abort(ctx, scopeOf(command), marker)
		})
	}
	return command
}

//nolint:staticcheck // Kafka's words
func checkAbortFlags(command *cobra.Command) error {
	if err := required(command, "topic", "partition"); err != nil {
		return err
	}
	has := command.Flags().Changed
	switch {
	case has("start-offset"):
		return nil
	case !has("producer-id"):
		return errors.New("The transaction to abort must be identified either with --start-offset " +
			"or with --producer-id, --producer-epoch, and --coordinator-epoch")
	}
	return required(command, "producer-epoch", "coordinator-epoch")
}

//nolint:staticcheck // Kafka's words
func (t *tool) abortFrom(ctx context.Context, s scope, start int64) error {
	producers, err := t.producers(ctx, s)
	if err != nil {
		return failed(fmt.Sprint("validate producer state for partition ", s.only()), err)
	}
	for _, p := range producers {
		if p.CurrentTxnStartOffset == start && start >= 0 {
			return t.abort(ctx, s, kadm.TxnMarkers{ProducerID: p.ProducerID, ProducerEpoch: int16(p.ProducerEpoch), CoordinatorEpoch: p.CoordinatorEpoch})
		}
	}
	return fmt.Errorf("Could not find any open transactions starting at offset %d on partition %s", start, s.only())
}

func (t *tool) abort(ctx context.Context, s scope, marker kadm.TxnMarkers) error {
	// A partition that has had no marker from this producer says -1. No coordinator is fenced by 0.
	marker.CoordinatorEpoch = max(marker.CoordinatorEpoch, 0)
	if err := t.writeMarker(ctx, s, marker); err != nil {
		return failed(fmt.Sprintf("abort the transaction of producer %d, epoch %d, on partition %s", marker.ProducerID, marker.ProducerEpoch, s.only()), err)
	}
	return nil
}

func (t *tool) writeMarker(ctx context.Context, s scope, marker kadm.TxnMarkers) (err error) {
	marker.Topics, err = t.partitions(ctx, s)
	if err != nil {
		return err
	}
	written, err := t.admin.WriteTxnMarkers(ctx, marker)
	if err != nil {
		return err
	}
	result, answered := written[marker.ProducerID].Topics[*s.topic].Partitions[*s.partition]
	if !answered {
		return errors.New("the leader's answer says nothing about that partition")
	}
	return result.Err
}
