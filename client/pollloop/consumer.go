package pollloop

import (
	"context"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// Partition is Java's TopicPartition.
type Partition = metadata.TopicPartition

// Listener hears what the consumer does, always on the application's goroutine.
// The first three methods are Java's ConsumerRebalanceListener.
type Listener interface {
	Assigned(added, owned []Partition, generation int32)
	Revoked([]Partition) // given up in good order
	Lost([]Partition)    // found to be someone else's already
	Started(partition Partition, offset int64)
	Fetched(records int)
	Committed(offsets map[Partition]int64, err error)
}

// Consumer reads records, as a member of a group or by itself.
type Consumer struct {
	settings    Settings
	client      *kgo.Client
	coordinator coordinator
	listener    Listener
	log         io.Writer

	subscription subscription
	owned        map[Partition]*position
	buffer       []*kgo.Record // fetched, and not yet handed out by Poll
	setbacks     int           // errors since the last records came

	member         membership
	memberID       string          // for lab 19, where the client makes it up
	joining        chan joinResult // non-nil while a join is under way
	commits        []*commit       // sent and not yet reported, oldest first
	nextAutoCommit time.Time

	background context.Context // ends with Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup
}

// New connects a consumer. Warnings go to log, and the listener may be nil.
func New(ctx context.Context, settings Settings, listener Listener, log io.Writer, trace bool) (*Consumer, error) {
	client, err := cli.Dial(ctx, append(settings.clientOptions, cli.Watch(log, trace))...)
	if err != nil {
		return nil, err
	}
	if listener == nil {
		listener = deaf{}
	}
	c := &Consumer{
		settings: settings, client: client, coordinator: coordinator{client},
		listener: listener, log: log, owned: map[Partition]*position{}, memberID: metadata.NewUUID().String(),
	}
	c.member.generation = noGeneration
	c.background, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	return c, nil
}

// Client is the connection underneath, for questions about the cluster.
func (c *Consumer) Client() *kgo.Client { return c.client }

// Subscribe asks for a share of these topics. Nothing is sent before Poll.
func (c *Consumer) Subscribe(topics ...string) { c.subscribe(subscription{topics: topics}) }

// SubscribeMatching asks for a share of every topic that matches, now or later.
func (c *Consumer) SubscribeMatching(pattern *regexp.Regexp) {
	c.subscribe(subscription{pattern: pattern})
}

func (c *Consumer) subscribe(wanted subscription) {
	c.subscription = wanted
	c.subscription.active = true
	c.member.requestRejoin("the consumer subscribed")
	if c.settings.ConsumerProtocol {
		c.goroutines.Go(c.consumerHeartbeatLoop)
	} else {
		c.goroutines.Go(c.heartbeatLoop)
	}
}

// Assign reads one partition from an offset, Earliest or Latest, without joining a group.
func (c *Consumer) Assign(partition Partition, offset int64) {
	c.owned[partition] = &position{offset: offset, epoch: noEpoch}
}

// Close commits, if commits are automatic, and leaves the group, so that the
// others take over at once and not after session.timeout.ms.
func (c *Consumer) Close() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.background), c.settings.RequestTimeout)
	defer cancel()
	if c.settings.AutoCommit {
		c.CommitAsync()
	}
	if c.awaitCommits(ctx); len(c.commits) > 0 {
		cli.Log(c.log, "WARN", "The coordinator did not confirm the last commit, so some records may be read again.")
	}
	c.stop()
	c.goroutines.Wait()
	c.revoke(c.partitions())
	leave := c.leave
	if c.settings.ConsumerProtocol {
		leave = c.leaveConsumerGroup
	}
	leave(ctx, "the consumer is being closed")
	c.client.Close()
}

// coordinator sends the group's requests. kgo finds the broker for them, and
// looks again when that one refuses or is gone from the metadata. A frozen
// broker never refuses, so silence must lead to fresh metadata.
type coordinator struct{ client *kgo.Client }

func (c coordinator) Request(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	response, err := c.client.Request(ctx, request)
	if err != nil {
		c.client.ForceMetadataRefresh()
	}
	return response, err
}

type deaf struct{}

func (deaf) Assigned(_, _ []Partition, _ int32)   {}
func (deaf) Revoked([]Partition)                  {}
func (deaf) Lost([]Partition)                     {}
func (deaf) Started(Partition, int64)             {}
func (deaf) Fetched(int)                          {}
func (deaf) Committed(map[Partition]int64, error) {}
