package offsets

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// Store reaches the partitions of __consumer_offsets that this broker leads.
type Store struct {
	replicas *replication.Manager
	config   *config.Broker
}

// NewStore returns a store that writes through replicas.
func NewStore(cfg *config.Broker, replicas *replication.Manager) *Store {
	return &Store{replicas, cfg}
}

// Ledger is one of those partitions for one leader epoch: its log, and the
// Table that the log adds up to. Only Await may be called without the caller's lock.
type Ledger struct {
	Table
	store     *Store
	name      metadata.TopicPartition
	partition *replication.Partition
	epoch     int32
	inherited int64 // the end of what earlier leaders wrote
}

// Load reads a partition from its start, and returns it with every group that
// it mentions. A group that has only ever committed has a nil Membership.
//
// It reads to the end of the log, not to the high watermark. A new leader's
// mark lags, and the old leader may have acknowledged what lies above it.
//
// In Kafka: CoordinatorLoaderImpl.load. Lab 9.
func (s *Store) Load(index, epoch int32) (*Ledger, map[string]*Membership, error) {
	name := metadata.TopicPartition{Topic: metadata.OffsetsTopic, Partition: index}
	partition, err := s.replicas.Leader(name)
	if err != nil {
		return nil, nil, err
	}
	ledger := &Ledger{store: s, name: name, partition: partition, epoch: epoch}
	groups := map[string]*Membership{}
	for stored, err := range partition.Log().Records(partition.Log().StartOffset()) {
		if err != nil {
			return nil, nil, err
		}
		record, err := Decode(stored.Key, stored.Value)
		if err != nil {
			return nil, nil, fmt.Errorf("offset %d: %w", stored.Offset, err)
		}
		ledger.replay(record)
		ledger.inherited = stored.Offset + 1
		if record.Membership != nil {
			groups[record.Group] = record.Membership
		} else if record.Kind == MembershipKind {
			delete(groups, record.Group)
		}
	}
	for group := range ledger.visible {
		if _, known := groups[group]; !known {
			groups[group] = nil
		}
	}
	return ledger, groups, nil
}

// Append writes records as a producer with acks=all would. Await must follow.
func (l *Ledger) Append(now time.Time, records []Record) (replication.Write, error) {
	batch, size := make([]logs.Record, len(records)), 0
	for i, record := range records {
		batch[i].Timestamp = now.UnixMilli()
		batch[i].Key, batch[i].Value = record.Encode()
		// Every key repeats the group's name, so a small request can make a huge batch.
		if size += len(batch[i].Key) + len(batch[i].Value); size > l.store.config.SocketRequestMaxBytes {
			return replication.Write{}, translate(kerr.MessageTooLarge)
		}
	}
	write, err := l.partition.Append(logs.NewBatch(batch, now), replication.AcksAll, l.epoch)
	if err != nil {
		return write, translate(err)
	}
	l.Advance(l.partition.Log().HighWatermark())
	l.Appended(records, write.EndOffset)
	return write, nil
}

// Await calls done once the whole ISR has the write, or that has failed.
func (l *Ledger) Await(write replication.Write, done func(error)) {
	l.store.replicas.Await([]replication.Write{write}, l.store.config.OffsetsCommitTimeout, func(errs []error) { done(translate(errs[0])) })
}

// Read returns the group's commits, as far as they are replicated.
func (l *Ledger) Read(group string) (Commits, error) {
	highWatermark := l.partition.Log().HighWatermark()
	// Asked second: as a follower, the log's mark counts someone else's records.
	if _, err := l.store.replicas.Leader(l.name); err != nil {
		return nil, translate(err)
	}
	if highWatermark < l.inherited {
		return nil, kerr.CoordinatorLoadInProgress
	}
	l.Advance(highWatermark)
	return l.Visible(group), nil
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
	case errors.Is(err, kerr.MessageTooLarge), errors.Is(err, kerr.RecordListTooLarge):
		return fmt.Errorf("%w (%w)", kerr.InvalidCommitOffsetSize, err)
	}
	return fmt.Errorf("%w (%w)", kerr.CoordinatorNotAvailable, err)
}
