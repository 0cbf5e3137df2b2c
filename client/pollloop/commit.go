package pollloop

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// ErrCommitFailed means that the partitions are no longer this consumer's.
// Whoever has them now starts from the previous commit, and repeats the work.
var ErrCommitFailed error = cli.JavaError{
	Class: javaPackage + "CommitFailedException",
	Text:  "Offset commit cannot be completed since the consumer is not part of an active group",
}

type commit struct {
	offsets map[Partition]int64
	done    chan struct{}
	err     error // may be read once done is closed
}

// maybeAutoCommit is all there is to enable.auto.commit: a look at the clock
// inside Poll. No timer runs, so nothing is committed while the application works.
func (c *Consumer) maybeAutoCommit() {
	c.reportCommits()
	if c.settings.AutoCommit && len(c.commits) == 0 && time.Now().After(c.nextAutoCommit) {
		c.nextAutoCommit = time.Now().Add(c.settings.AutoCommitInterval)
		c.CommitAsync()
	}
}

// CommitSync stores the positions, and waits until they are stored.
func (c *Consumer) CommitSync() error {
	commit := c.startCommit(true)
	c.awaitCommits(c.background)
	return commit.err
}

// CommitAsync stores the positions without waiting. The listener hears the result in a later Poll.
func (c *Consumer) CommitAsync() { c.startCommit(false) }

// startCommit takes the positions as they are now. A position is the offset of
// the next record to read: one past the last that Poll handed out.
func (c *Consumer) startCommit(retry bool) *commit {
	next := &commit{offsets: map[Partition]int64{}, done: make(chan struct{})}
	me := c.member.current()
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.InstanceID = c.settings.GroupID, c.settings.InstanceID
	request.MemberID, request.Generation = me.id, me.generation
	for topic, numbers := range byTopic(c.partitions()) {
		row := kmsg.OffsetCommitRequestTopic{Topic: topic}
		for _, number := range numbers {
			partition := Partition{Topic: topic, Partition: number}
			if position := c.owned[partition]; position.known() {
				next.offsets[partition] = position.offset
				row.Partitions = append(row.Partitions, kmsg.OffsetCommitRequestTopicPartition{
					Partition: number, Offset: position.offset, LeaderEpoch: position.epoch, Metadata: new(""),
				})
			}
		}
		request.Topics = append(request.Topics, row)
	}
	if len(next.offsets) == 0 {
		return next
	}

	earlier := c.commits
	c.commits = append(c.commits, next)
	inGroup := c.subscription.active
	c.goroutines.Go(func() {
		defer close(next.done)
		if len(earlier) > 0 {
			<-earlier[len(earlier)-1].done // or an old commit could land on top of a new one
		}
		switch {
		case me.fenced != nil:
			next.err = me.fenced
		case inGroup && me.generation == noGeneration:
			next.err = ErrCommitFailed
		case me.joining:
			next.err = kerr.RebalanceInProgress
		default:
			next.err = c.sendCommit(me, request, retry)
		}
	})
	return next
}

func (c *Consumer) sendCommit(me standing, request *kmsg.OffsetCommitRequest, retry bool) error {
	ctx, cancel := context.WithTimeout(c.background, c.settings.APITimeout)
	defer cancel()
	for {
		response, err := request.RequestWith(ctx, c.coordinator)
		if err == nil {
			err = firstRefusal(response)
		}
		c.member.heard(me, err)
		switch {
		case errors.Is(err, kerr.UnknownMemberID), errors.Is(err, kerr.IllegalGeneration):
			return ErrCommitFailed
		case err == nil, isFatal(err), !retry:
			return err
		case !pause(ctx):
			return cli.Timeout("Timeout of %dms expired before successfully committing offsets", c.settings.APITimeout.Milliseconds())
		}
	}
}

func firstRefusal(response *kmsg.OffsetCommitResponse) error {
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if partition.ErrorCode != 0 {
				return kerr.ErrorForCode(partition.ErrorCode)
			}
		}
	}
	return nil
}

func (c *Consumer) awaitCommits(ctx context.Context) {
	if len(c.commits) > 0 {
		select {
		case <-c.commits[len(c.commits)-1].done:
		case <-ctx.Done():
		}
	}
	c.reportCommits()
}

func (c *Consumer) reportCommits() {
	for len(c.commits) > 0 {
		select {
		case <-c.commits[0].done:
		default:
			return
		}
		oldest := c.commits[0]
		c.commits = c.commits[1:]
		c.listener.Committed(oldest.offsets, oldest.err)
	}
}
