package transactions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// The sub-commands that ask a coordinator about a transactional id.

func listCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("list", "List the transactional ids, each with the state of its latest transaction", "")
	request := kmsg.NewPtrListTransactionsRequest()
	command.Flags().Int64Var(&request.DurationFilterMillis, "duration-filter", -1, "only those that began more than this many `MILLISECONDS` ago")
	pattern := command.Flags().String("transactional-id-pattern", "", "only the ids that match the whole of this `REGEX`")
	command.RunE = func(*cobra.Command, []string) error {
		if *pattern != "" {
			request.TransactionalIDPattern = pattern
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error {
			listed, err := t.list(ctx, request)
			if err != nil {
				return failed("list transactions", err)
			}
			var rows [][]any
			for _, l := range listed {
				rows = append(rows, []any{l.TxnID, l.Coordinator, l.ProducerID, l.State})
			}
			t.printTable([]any{"TransactionalId", "Coordinator", "ProducerId", "TransactionState"}, rows)
			return nil
		})
	}
	return command
}

// list asks every broker, since each knows only the ids that it coordinates.
func (t *tool) list(ctx context.Context, request *kmsg.ListTransactionsRequest) ([]kadm.ListedTransaction, error) {
	return cli.AwaitTransactionCoordinator(ctx, t.client, func() (listed []kadm.ListedTransaction, err error) {
		for _, shard := range t.client.RequestSharded(ctx, request) {
			if shard.Err != nil {
				return nil, shard.Err
			}
			response := shard.Resp.(*kmsg.ListTransactionsResponse)
			if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
				return nil, err
			}
			if request.DurationFilterMillis >= 0 && response.Version < 1 || request.TransactionalIDPattern != nil && response.Version < 2 {
				return nil, fmt.Errorf("broker %d is too old for that filter", shard.Meta.NodeID)
			}
			for _, s := range response.TransactionStates {
				listed = append(listed, kadm.ListedTransaction{
					Coordinator: shard.Meta.NodeID, TxnID: s.TransactionalID, ProducerID: s.ProducerID, State: s.TransactionState,
				})
			}
		}
		slices.SortFunc(listed, func(a, b kadm.ListedTransaction) int {
			return cmp.Or(cmp.Compare(a.Coordinator, b.Coordinator), cmp.Compare(a.TxnID, b.TxnID))
		})
		return listed, nil
	})
}

func describeCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("describe", "Show what its coordinator knows about a transactional id", "--transactional-id billing")
	id := command.Flags().String("transactional-id", "", "the `ID` (required)")
	command.RunE = func(*cobra.Command, []string) error {
		if err := required(command, "transactional-id"); err != nil {
			return err
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error { return t.printDescription(ctx, *id) })
	}
	return command
}

func (t *tool) printDescription(ctx context.Context, id string) error {
	d, err := t.describe(ctx, id)
	if errors.Is(err, kerr.TransactionalIDNotFound) {
		err = fmt.Errorf("DescribeTransactions request for transactionalId `%s` failed because the ID could not be found.%s", id, t.idHint(ctx, id))
	}
	if err != nil {
		return failed("describe transaction state of transactional-id `"+id+"`", err)
	}
	var started, duration any = none, none
	if d.StartTimestamp >= 0 {
		started, duration = d.StartTimestamp, time.Now().UnixMilli()-d.StartTimestamp
	}
	var partitions []string
	for _, topic := range d.Topics.Sorted() {
		for _, partition := range topic.Partitions {
			partitions = append(partitions, fmt.Sprint(topic.Topic, "-", partition))
		}
	}
	t.printTable([]any{
		"CoordinatorId", "TransactionalId", "ProducerId", "ProducerEpoch", "TransactionState",
		"TransactionTimeoutMs", "CurrentTransactionStartTimeMs", "TransactionDurationMs", "TopicPartitions",
	}, [][]any{{d.Coordinator, id, d.ProducerID, d.ProducerEpoch, d.State, d.TimeoutMillis, started, duration, strings.Join(partitions, ",")}})
	return nil
}

func (t *tool) describe(ctx context.Context, id string) (kadm.DescribedTransaction, error) {
	return cli.AwaitTransactionCoordinator(ctx, t.client, func() (kadm.DescribedTransaction, error) {
		described, err := t.admin.DescribeTransactions(ctx, id)
		if err != nil {
			return kadm.DescribedTransaction{}, err
		}
		return described.On(id, func(d *kadm.DescribedTransaction) error { return d.Err })
	})
}

// idHint ignores a failure, because a hint made from part of the ids still helps.
func (t *tool) idHint(ctx context.Context, id string) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	listed, _ := t.admin.ListTransactions(ctx, nil, nil)
	return cli.DidYouMean(id, listed.TransactionalIDs())
}

func terminateCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("forceTerminateTransaction", "Have its coordinator abort an id's open transaction, and fence its producer",
		"--transactionalId billing")
	id := command.Flags().String("transactionalId", "", "the `ID` (required)")
	command.RunE = func(*cobra.Command, []string) error {
		if err := required(command, "transactionalId"); err != nil {
			return err
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error { return t.terminate(ctx, *id) })
	}
	return command
}

// terminate does what a new producer of the id would do first. As with Kafka's tool, that
// succeeds for an id that nobody has used, so a slip gets a warning.
func (t *tool) terminate(ctx context.Context, id string) error {
	_, err := t.describe(ctx, id)
	if errors.Is(err, kerr.TransactionalIDNotFound) {
		cli.Log(t.log, "WARN", "No producer has used the transactional id %q, so there is nothing to abort.%s", id, t.idHint(ctx, id))
		err = nil
	}
	if err == nil {
		_, err = cli.AwaitTransactionCoordinator(ctx, t.client, func() (*kmsg.InitProducerIDResponse, error) { return t.initProducer(ctx, id) })
	}
	if err != nil {
		return failed("force terminate transactionalId `"+id+"`", err)
	}
	return nil
}

func (t *tool) initProducer(ctx context.Context, id string) (*kmsg.InitProducerIDResponse, error) {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID = &id
	request.TransactionTimeoutMillis = 30_000 // as Java's admin client; the id's next producer sets its own
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	return response, kerr.ErrorForCode(response.ErrorCode)
}
