package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

const (
	crowdNodes  = 3  // one broker takes no more than 10,000 partitions, its own topics' included
	crowdTopics = 10 // each with as many partitions as there are members, so a member's share is ten
)

// With the default timers, a group of any size takes a few heartbeats of five seconds. These leave the coordinator's work.
var shortTimers = map[string]string{
	"group.consumer.heartbeat.interval.ms":     "100",
	"group.consumer.min.heartbeat.interval.ms": "100",
	"group.consumer.assignment.interval.ms":    "0",
	"log.flush.interval.messages":              string(neverSync),
}

// settling times a new group of the consumer protocol, and one ten times as large, on both sides.
func settling(prefix string, settings map[string]string, wanted goal) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		b.stop()
		defer b.stop() // other rows must not meet these settings
		count := scaled(100)
		var sides []side
		for _, c := range []*contender{b.ours, b.rival} {
			run, err := prepareCrowds(ctx, c, settings, count)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			sides = append(sides, side{c.name, run})
		}
		title := func(members int) string {
			return fmt.Sprintf("%s%s members and %s partitions settle", prefix, number(float64(members)), number(float64(crowdTopics*members)))
		}
		return b.compare(sides[0], sides[1], []row{
			{title(count), "ms", wanted},
			{title(10 * count), "ms", wanted},
			{prefix + "Growth of that time", "times", wanted},
			{title(10*count) + ": broker CPU", "ms", nil},
		})
	}
}

// prepareCrowds starts a cluster with the topics of both groups, and warms it up.
func prepareCrowds(ctx context.Context, c *contender, settings map[string]string, count int) (run func() (figures, error), err error) {
	if err := c.layOut(&setup{nodes: crowdNodes, settings: settings}); err != nil {
		return nil, err
	}
	for _, node := range c.cluster.Nodes() {
		node.Settings["offsets.topic.num.partitions"] = "1" // every run has the same coordinator, and so a warm one
	}
	if err := c.cluster.Start(ctx); err != nil {
		return nil, err
	}
	topics := map[int][]string{}
	for _, members := range []int{count, 10 * count} {
		for range crowdTopics {
			topic, err := c.createTopic(ctx, members, 1, byDefault)
			if err != nil {
				return nil, err
			}
			topics[members] = append(topics[members], topic)
		}
	}
	run = func() (figures, error) {
		small, _, err := settleCrowd(ctx, c, count, topics[count])
		if err != nil {
			return nil, err
		}
		large, cpu, err := settleCrowd(ctx, c, 10*count, topics[10*count])
		return figures{milliseconds(small), milliseconds(large), float64(large) / float64(small), milliseconds(cpu)}, err
	}
	return run, c.warmUp(warmUp, run)
}

// crowd is a group whose members are played with raw heartbeats, and all join at once.
type crowd struct {
	group   string
	topics  []string
	members int
	settled chan struct{} // closed once each member has its share

	mu     sync.Mutex
	owners map[topicPartition]string
	served int // members that have their share
	took   time.Duration
	began  time.Time
}

type topicPartition struct {
	topic [16]byte
	index int32
}

// settleCrowd counts from the first heartbeat. Connecting and leaving are not counted.
func settleCrowd(ctx context.Context, c *contender, members int, topics []string) (took, cpu time.Duration, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	g := &crowd{
		group: fmt.Sprint("crowd-", time.Now().UnixNano()), topics: topics, members: members,
		settled: make(chan struct{}), owners: map[topicPartition]string{},
	}
	address, err := g.findCoordinator(ctx, c)
	if err != nil {
		return 0, 0, err
	}
	conns := make([]*cluster.Conn, members)
	for i := range conns {
		if conns[i], err = cluster.Dial(ctx, address); err != nil {
			return 0, 0, err
		}
		defer conns[i].Close()
		if _, err := conns[i].Request(ctx, kmsg.NewPtrApiVersionsRequest()); err != nil {
			return 0, 0, err
		}
	}
	before, err := c.usage()
	if err != nil {
		return 0, 0, err
	}
	g.began = time.Now()
	err = together(members, func(i int) error {
		err := g.play(ctx, conns[i], memberID(i))
		if err != nil {
			giveUp(err) // without this member the others would wait for ever
		}
		return err
	})
	if err != nil {
		return 0, 0, context.Cause(ctx)
	}
	after, err := c.usage()
	return g.took, after.cpu - before.cpu, errors.Join(err, together(members, func(i int) error {
		_, err := heartbeat(ctx, conns[i], &kmsg.ConsumerGroupHeartbeatRequest{Group: g.group, MemberID: memberID(i), MemberEpoch: -1})
		return err
	}))
}

func memberID(i int) string { return fmt.Sprintf("member-%015d", i) } // as long as a client's own

// findCoordinator returns its address once it has loaded its groups.
func (g *crowd) findCoordinator(ctx context.Context, c *contender) (address string, err error) {
	err = cluster.Wait(ctx, func() error {
		response, err := cluster.Request(ctx, c.cluster.Brokers[0].Address, &kmsg.FindCoordinatorRequest{CoordinatorKey: g.group})
		if err != nil {
			return err
		}
		found := response.(*kmsg.FindCoordinatorResponse)
		if found.ErrorCode != 0 {
			return kerr.ErrorForCode(found.ErrorCode)
		}
		address = c.cluster.Node(found.NodeID).Address
		if response, err = cluster.Request(ctx, address, &kmsg.DescribeGroupsRequest{Groups: []string{g.group}}); err != nil {
			return err
		}
		return kerr.ErrorForCode(response.(*kmsg.DescribeGroupsResponse).Groups[0].ErrorCode)
	})
	return address, err
}

// play does as Java's consumer does. It answers a new assignment at once, and otherwise waits
// for as long as it is told to. It sends only what has changed, and everything after an error.
func (g *crowd) play(ctx context.Context, conn *cluster.Conn, id string) error {
	var epoch int32
	owned := []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	for full, changed := true, false; ; {
		request := &kmsg.ConsumerGroupHeartbeatRequest{Group: g.group, MemberID: id, MemberEpoch: epoch, RebalanceTimeoutMillis: -1}
		if full {
			request.SubscribedTopicNames, request.RebalanceTimeoutMillis = g.topics, 300_000
		}
		if full || changed {
			request.Topics = owned
		}
		response, err := heartbeat(ctx, conn, request)
		full, changed = kerr.IsRetriable(err), false
		interval := 100 * time.Millisecond // retry.backoff.ms
		if err == nil {
			epoch, interval = response.MemberEpoch, time.Duration(response.HeartbeatIntervalMillis)*time.Millisecond
			if response.Assignment != nil {
				owned, err = g.follow(id, owned, response.Assignment.Topics)
				changed, interval = true, 0
			}
		}
		if err != nil && !full {
			return err
		}
		select {
		case <-g.settled:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
}

func heartbeat(ctx context.Context, conn *cluster.Conn, request *kmsg.ConsumerGroupHeartbeatRequest) (*kmsg.ConsumerGroupHeartbeatResponse, error) {
	request.Version = 1
	answer, err := conn.Request(ctx, request)
	if err != nil {
		return nil, err
	}
	response := answer.(*kmsg.ConsumerGroupHeartbeatResponse)
	return response, kerr.ErrorForCode(response.ErrorCode)
}

// follow exchanges a member's partitions for those that it is told to read, which nobody else may have.
func (g *crowd) follow(id string, old []kmsg.ConsumerGroupHeartbeatRequestTopic, told []kmsg.ConsumerGroupHeartbeatResponseAssignmentTopic,
) ([]kmsg.ConsumerGroupHeartbeatRequestTopic, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	had, has := 0, 0
	for _, topic := range old {
		for _, index := range topic.Partitions {
			delete(g.owners, topicPartition{topic.TopicID, index})
			had++
		}
	}
	owned := []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	for _, topic := range told {
		owned = append(owned, kmsg.ConsumerGroupHeartbeatRequestTopic(topic))
		for _, index := range topic.Partitions {
			p := topicPartition{topic.TopicID, index}
			if other := g.owners[p]; other != "" {
				return nil, fmt.Errorf("%s was given a partition that %s has", id, other)
			}
			g.owners[p] = id
			has++
		}
	}
	if had == crowdTopics {
		g.served--
	}
	if has == crowdTopics {
		g.served++
	}
	if g.served == g.members && g.took == 0 {
		g.took = time.Since(g.began)
		close(g.settled)
	}
	return owned, nil
}
