package config

import "time"

// Topic is the settings in force for one topic: its own, and the broker's
// where it has none.
type Topic struct {
	Delete, Compact        bool   // cleanup.policy
	Compression            string // producer, uncompressed, gzip, snappy, lz4 or zstd
	LogAppendTime          bool
	TimestampBeforeMax     time.Duration
	TimestampAfterMax      time.Duration
	MaxMessageBytes        int
	SegmentBytes           int64
	SegmentAge             time.Duration
	IndexIntervalBytes     int
	Retention              time.Duration // negative for ever
	RetentionBytes         int64         // negative for no limit
	DeleteRetention        time.Duration
	MinCompactionLag       time.Duration
	MinCleanableDirtyRatio float64
	FlushMessages          int64
	// SyncSingleCopy holds unless a flush interval was set at some level.
	SyncSingleCopy        bool
	MinInSyncReplicas     int
	UncleanLeaderElection bool
}
