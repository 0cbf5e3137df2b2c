package cli

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// AwaitCoordinator repeats a call about a group while the group has no coordinator, as
// Java's admin client does. A new cluster has none until it has made __consumer_offsets.
// kgo gives up on the first such answer.
func AwaitCoordinator[T any](ctx context.Context, client *kgo.Client, call func() (T, error)) (T, error) {
	return await(ctx, client, call, lacksCoordinator, "group's", "offsets.topic.replication.factor")
}

// AwaitTransactionCoordinator is AwaitCoordinator for a transactional id. It also waits
// while the id's last transaction is being ended.
func AwaitTransactionCoordinator[T any](ctx context.Context, client *kgo.Client, call func() (T, error)) (T, error) {
	busy := func(err error) bool { return lacksCoordinator(err) || errors.Is(err, kerr.ConcurrentTransactions) }
	return await(ctx, client, call, busy, "transaction", "transaction.state.log.replication.factor")
}

func await[T any](ctx context.Context, client *kgo.Client, call func() (T, error), again func(error) bool, whose, setting string) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, client.OptValue(kgo.RetryTimeout).(time.Duration))
	defer cancel()
	result, err := call()
	for again(err) {
		select {
		case <-time.After(100 * time.Millisecond):
			result, err = call()
		case <-ctx.Done():
		}
		if err != nil && ctx.Err() != nil {
			return result, Timeout("Timed out waiting for the %s coordinator. "+
				"Is its broker running, and are there as many brokers as %s?", whose, setting)
		}
	}
	return result, err
}

func lacksCoordinator(err error) bool {
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	}
	return errors.Is(err, kerr.CoordinatorNotAvailable) || errors.Is(err, kerr.CoordinatorLoadInProgress) || errors.Is(err, kerr.NotCoordinator)
}
