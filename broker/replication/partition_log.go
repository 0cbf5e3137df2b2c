package replication

import (
	"iter"

	"glassbroker/broker/config"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// partitionLog is a *logs.Log. It is an interface only so that the simulation can
// give the rules a log in memory.
type partitionLog interface {
	// What the rules of a replica call.
	LogStartOffset() int64
	LogEndOffset() int64
	RecoveryPoint() int64
	HighWatermark() int64
	SetHighWatermark(offset int64)
	Epochs() logs.Epochs
	BeginEpoch(epoch int32) error
	AppendAsFollower(records []byte) error
	AdvanceStartOffset(offset int64) error
	TruncateTo(offset int64) error
	RestartAt(offset int64) error
	Failed() error

	Hole() (offset int64, found bool)
	KeepAside(offset int64) (path string, err error)
	CheckpointISR(metadata.ISRCheckpoint)
	LastISR() *metadata.ISRCheckpoint

	// What only a Partition calls.
	Configure(config.Topic)
	Validate(data []byte) (records.Batch, error)
	AppendAsLeader(batch records.Batch, leaderEpoch int32) (logs.Appended, error)
	Flush() error
	KeepOffsets() error
	Read(offset, limitOffset int64, maxBytes int, atLeastOne bool) (*wire.Region, error)
	BytesBetween(offset, limitOffset int64) int64
	Records(from int64) iter.Seq2[logs.Entry, error]
	OffsetForTime(ms, limitOffset int64) (logs.Found, bool, error)
	MaxTimestamp(limitOffset int64) (logs.Found, bool, error)
	ActiveProducers() []logs.ProducerBatch
	Size() int64

	// What transactions add.
	Guard(producer records.Producer, sequence int32) (guard logs.Guard, isOpen bool, err error)
	AppendToTransaction(batch records.Batch, leaderEpoch int32, origin logs.Origin) (logs.Appended, error)
	LastStableOffset() int64
	AbortedIn(offset int64, region *wire.Region) ([]logs.AbortedTransaction, error)
}
