package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
)

// storage is what the rules need from a log. In a broker it is a *logs.Log.
type storage interface {
	StartOffset() int64
	EndOffset() int64
	SyncedOffset() int64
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
}

// replica is one broker's copy of one partition, and that broker's part in
// keeping the copies the same.
type replica struct {
	name   metadata.TopicPartition
	broker int32
	log    storage
	maxLag time.Duration // replica.lag.time.max.ms
	say    func(events.Event)

	// The controller's latest word to reach this broker. It may be out of date
	// already, and every rule has to be safe even so.
	image    *metadata.Image
	state    metadata.Partition
	settings config.Topic

	// leading is nil unless this replica is the leader.
	leading *leadership
	// reign grows whenever it stops leading. Its log may be cut after that, so a
	// write from an earlier reign can no longer be found by its offset.
	reign int
	// markInDoubt says that the high watermark is from a checkpoint before a crash,
	// and so may be far too low.
	markInDoubt bool
}

// apply takes on the role that the image gives this replica, and reports
// whether anything about the partition has changed.
//
// In Kafka: Partition.makeLeader and makeFollower. Lab 12.
func (r *replica) apply(image *metadata.Image, settings config.Topic, now time.Time) (changed bool) {
	state, _ := image.Partition(r.name)
	newEpoch := r.image == nil || state.LeaderEpoch != r.state.LeaderEpoch
	newState := newEpoch || state.PartitionEpoch != r.state.PartitionEpoch
	changed = newState || settings != r.settings
	r.image, r.state, r.settings = image, state, settings

	switch {
	case newEpoch && state.Leader == r.broker:
		r.becomeLeader(now)
	case newEpoch:
		r.becomeFollower()
	case newState && r.leading != nil:
		// The controller has moved on, so it either took our proposal or never will.
		r.leading.proposal = nil
	}
	if newState {
		r.checkpointISR()
	}
	if changed {
		r.advanceHighWatermark(now)
	}
	return changed
}

func (r *replica) becomeLeader(now time.Time) {
	if err := r.log.BeginEpoch(r.state.LeaderEpoch); err != nil {
		r.reportFailure(err)
	}
	r.markInDoubt = false
	end := r.log.EndOffset()
	r.leading = &leadership{epochStart: end, mustSyncTo: end, followers: map[int32]*progress{}}
	for _, id := range r.state.ISR {
		// How far they are is not known yet, but they get a fair time to say.
		r.leading.progressOf(id).caughtUpAt = now
	}
	r.say(events.StateChange.Info("became-leader",
		"leading {partition} in epoch {epoch} from offset {offset}, with the ISR {isr} and the high watermark at {high_watermark}",
		"partition", r.name, "epoch", r.state.LeaderEpoch, "offset", end, "isr", r.state.ISR, "high_watermark", r.log.HighWatermark()))
}

// becomeFollower cuts nothing from the log. Only the new leader can say where
// the two differ, and it will, in its answer to the first fetch.
func (r *replica) becomeFollower() {
	r.stopLeading()
	if r.state.Leader != metadata.NoLeader {
		r.say(events.StateChange.Info("became-follower", "following broker {leader} for {partition} in epoch {epoch} from offset {offset}",
			"partition", r.name, "leader", r.state.Leader, "epoch", r.state.LeaderEpoch, "offset", r.log.EndOffset()))
	}
}

func (r *replica) stopLeading() {
	r.leading = nil
	r.reign++
}

// anyEpoch is what a client sends when it does not know the leader epoch.
const anyEpoch = -1

// checkEpoch compares a request's idea of the leader epoch with ours. The two
// errors tell the sender which of us is behind.
func (r *replica) checkEpoch(leaderEpoch int32) error {
	switch {
	case r.log.Failed() != nil:
		return kerr.KafkaStorageError
	case leaderEpoch == anyEpoch || leaderEpoch == r.state.LeaderEpoch:
		return nil
	case leaderEpoch < r.state.LeaderEpoch:
		return kerr.FencedLeaderEpoch
	}
	return kerr.UnknownLeaderEpoch
}

func (r *replica) checkLeader(leaderEpoch int32) error {
	if err := r.checkEpoch(leaderEpoch); err != nil || r.leading != nil {
		return err
	}
	return kerr.NotLeaderForPartition
}

func (r *replica) reportFailure(cause error) {
	r.say(events.StateChange.Error("replica-failed", "this broker's copy of {partition} cannot be written: {cause}",
		"partition", r.name, "cause", cause))
}
