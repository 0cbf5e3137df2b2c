package metadata

import "cmp"

// LogReport is what a broker has of a partition that has no leader. It travels
// with each heartbeat, so that the controller can compare the copies.
//
// In Kafka: GetReplicaLogInfo, which KIP-966 proposes and 4.4 does not use.
type LogReport struct {
	TopicID   UUID  `json:"t"`
	Partition int32 `json:"p"`
	// LeaderEpoch is the epoch without a leader in which the broker looked. Nobody
	// writes in such an epoch, so the report is true for as long as it lasts.
	LeaderEpoch int32 `json:"l"`
	// Offline says that the broker cannot use its copy, and the rest is unknown.
	Offline bool `json:"x,omitempty"`

	// LastEpoch is the latest leader epoch in the log, or -1.
	LastEpoch    int32 `json:"e"`
	LogEndOffset int64 `json:"o"`
	// A log with a hole counts as ending there. BeyondHole is how much further it goes.
	BeyondHole int64 `json:"b,omitempty"`
	// LastISR is nil unless the log is known to have lost nothing since then.
	LastISR *ISRCheckpoint `json:"i,omitempty"`
}

// ISRCheckpoint is a moment at which a replica was in an ISR that lacked others.
type ISRCheckpoint struct {
	PartitionEpoch int32   `json:"p"`
	ISR            []int32 `json:"i"`
}

// Compare ranks two copies. A later epoch beats a longer log: what the longer one
// has beyond is something that a later leader did without, so it was never committed.
func (r LogReport) Compare(other LogReport) int {
	return cmp.Or(
		cmp.Compare(r.LastEpoch, other.LastEpoch),
		cmp.Compare(r.LogEndOffset, other.LogEndOffset),
		cmp.Compare(r.BeyondHole, other.BeyondHole),
	)
}

// Registration is what a broker process says about itself when it starts.
type Registration struct {
	Broker    Broker
	ClusterID string // empty while its data folder is blank
	// PreviousEpoch is the broker epoch of its last life, if that ended cleanly
	// and its logs are still as it left them. Otherwise it is -1.
	PreviousEpoch int64
	HasLogs       bool
}
