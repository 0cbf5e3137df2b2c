package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// replica is one broker's copy of one partition, and that broker's part in
// keeping the copies the same. It has no lock: Partition wraps it in one.
//
// In Kafka: Partition.
type replica struct {
	name     metadata.TopicPartition
	topicID  metadata.UUID
	brokerID int32         // this broker
	log      partitionLog  // a *logs.Log
	maxLag   time.Duration // replica.lag.time.max.ms
	say      func(events.Event)

	// The controller's latest word to reach this broker. It may be out of date
	// already, and every rule has to be safe even so.
	image    *metadata.Image
	state    metadata.Partition
	settings config.Topic

	// leading is nil unless this replica is the leader.
	leading *leadership
	// resignations counts the times that it has become a follower. A follower's log may
	// be cut, so an offset from before that may hold some other record by now.
	resignations int
	// highWatermarkInDoubt is set after a crash. The high watermark is written to the
	// disk only every few seconds, so the one found there may be far too low. While it is
	// set, whatever truncate cuts is first kept in a file, as if it had been committed.
	highWatermarkInDoubt bool

	throttling throttling // for lab 21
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
	r.image = image
	r.state = state
	r.settings = settings

	switch {
	case newEpoch && state.Leader == r.brokerID:
		r.becomeLeader(now)
	case newEpoch:
		r.becomeFollower()
	case newState && r.leading != nil:
		// The controller has moved on, so it has either taken our pending ISR or never will.
		r.leading.pendingISR = nil
	}
	if newState {
		r.checkpointISR()
	}
	if changed {
		r.advanceHighWatermark(now)
	}
	return changed
}

// becomeLeader starts a leader epoch. Whatever is in this log is the truth from now
// on, committed or not, and the followers will make theirs match it.
func (r *replica) becomeLeader(now time.Time) {
	if err := r.log.BeginEpoch(r.state.LeaderEpoch); err != nil {
		r.reportFailure(err)
	}
	r.highWatermarkInDoubt = false
	logEndOffset := r.log.LogEndOffset()
	r.leading = &leadership{epochStartOffset: logEndOffset, mustFlushTo: logEndOffset, followers: map[int32]*followerState{}}
	for _, id := range r.state.ISR {
		// How far they are is not known yet, but they get a fair time to say.
		r.leading.followerState(id).lastCaughtUpTime = now
	}
	r.say(events.StateChange.Info("became-leader",
		"leading {partition} in epoch {epoch} from offset {offset}, with the ISR {isr} and the high watermark at {high_watermark}",
		"partition", r.name, "epoch", r.state.LeaderEpoch, "offset", logEndOffset, "isr", r.state.ISR, "high_watermark", r.log.HighWatermark()))
}

// becomeFollower cuts nothing from the log. Only the new leader can say where
// the two differ, and it will, in its response to the first fetch.
func (r *replica) becomeFollower() {
	r.stopLeading()
	if r.state.Leader != metadata.NoLeader {
		r.say(events.StateChange.Info("became-follower", "following broker {leader} for {partition} in epoch {epoch} from offset {offset}",
			"partition", r.name, "leader", r.state.Leader, "epoch", r.state.LeaderEpoch, "offset", r.log.LogEndOffset()))
	}
}

func (r *replica) stopLeading() {
	r.leading = nil
	r.resignations++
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

// checkLeader refuses a request that is meant for the leader, unless this is it.
func (r *replica) checkLeader(leaderEpoch int32) error {
	if err := r.checkEpoch(leaderEpoch); err != nil {
		return err
	}
	if r.leading == nil {
		return kerr.NotLeaderForPartition
	}
	return nil
}
