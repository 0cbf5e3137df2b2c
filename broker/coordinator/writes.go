package coordinator

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
)

// encode returns the batch for some records, or nil if there is nothing to append.
func (s *shard[M]) encode(now time.Time, written []records.Record) ([]byte, error) {
	if len(written) == 0 {
		return nil, nil
	}
	size := 0
	for _, record := range written {
		size += len(record.Key) + len(record.Value)
	}
	// Every key repeats a group's name, so a small request can make a huge batch.
	if size > s.runtime.Config.SocketRequestMaxBytes {
		return nil, kerr.MessageTooLarge
	}
	return records.NewBatch(written, now), nil
}

func runAll(followUps []func()) {
	for _, followUp := range followUps {
		followUp()
	}
}

// translate puts a producer's error in words that a consumer acts on: it knows
// how to look for a coordinator, but not that there is a partition behind one.
func translate(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.NotLeaderForPartition), errors.Is(err, kerr.KafkaStorageError),
		errors.Is(err, kerr.FencedLeaderEpoch), errors.Is(err, kerr.UnknownLeaderEpoch):
		return fmt.Errorf("%w (%w)", kerr.NotCoordinator, err)
	case errors.Is(err, kerr.InvalidProducerEpoch), errors.Is(err, kerr.InvalidTxnState),
		errors.Is(err, kerr.TransactionCoordinatorFenced):
		return err // these are about a transaction, and not about the partition
	case errors.Is(err, kerr.MessageTooLarge), errors.Is(err, kerr.RecordListTooLarge):
		return fmt.Errorf("%w (%w)", kerr.InvalidCommitOffsetSize, err)
	}
	return fmt.Errorf("%w (%w)", kerr.CoordinatorNotAvailable, err)
}
