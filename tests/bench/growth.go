package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"glassbroker/internal/cluster"
)

var growthSides = []string{"Ten times the job", "The job"}

const (
	// A consumer that leaves has a fetch waiting, and the broker takes up to two
	// seconds to find such a connection dead. Closing those is still the job.
	settle = 2500 * time.Millisecond
	rest   = 2 * time.Second // one heartbeat to the controller
)

// A job leaves what it has set up in place, until ctx ends.
type job func(ctx context.Context, c *contender, count int) error

// growth gives a new node a job, and another one ten times that job.
func growth(things string, count int, s *setup, work job) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		b.stop()
		count := scaled(count)
		large := func() (figures, error) { return work.measure(ctx, b.ours, s, 10*count) }
		small := func() (figures, error) { return work.measure(ctx, b.ours, s, count) }
		title := fmt.Sprintf("%s and %s %s: ", number(float64(10*count)), number(float64(count)), things)
		return b.compare(side{growthSides[0], large}, side{growthSides[1], small}, []row{
			{title + "time", "ms", atMost(10)},
			{title + "memory", "MB", atMost(10)},
			{title + "idle CPU", "% of a core", under(1)},
		})
	}
}

func (work job) measure(ctx context.Context, c *contender, s *setup, count int) (figures, error) {
	defer c.stop()
	ctx, release := context.WithCancel(ctx)
	defer release()
	if err := c.start(ctx, s); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := work(ctx, c, count); err != nil {
		return nil, err
	}
	took := time.Since(began)
	busy, err1 := c.usage()
	time.Sleep(settle)
	before, err2 := c.usage()
	time.Sleep(rest)
	after, err3 := c.usage()
	return figures{milliseconds(took), busy.megabytes, 100 * float64(after.cpu-before.cpu) / float64(rest)}, errors.Join(err1, err2, err3)
}

// usePartitions creates them, writes a synced record to each, and reads it back.
func usePartitions(ctx context.Context, c *contender, count int) error {
	topic, err := c.createTopic(ctx, count, 1, byDefault)
	if err != nil {
		return err
	}
	client := c.client(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(i), Value: binary.BigEndian.AppendUint64(nil, uint64(i))}
	}
	if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return err
	}
	_, err = readBack(ctx, c, topic, newTally(count, 8))
	return err
}

// useConnections opens them one by one, and sends ten requests on each.
func useConnections(ctx context.Context, c *contender, count int) error {
	for range count {
		conn, err := cluster.Dial(ctx, c.cluster.Brokers[0].Address)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		for range 10 {
			if _, err := conn.Request(ctx, kmsg.NewPtrApiVersionsRequest()); err != nil {
				return err
			}
		}
	}
	return nil
}

// useGroups has each of them join, read a record, commit and leave, ten at a time.
func useGroups(consumerProtocol bool) job {
	return func(ctx context.Context, c *contender, count int) error {
		topic, err := c.createTopic(ctx, 1, 1, byDefault)
		if err != nil {
			return err
		}
		if _, err := (load{records: 1, size: 8, connections: 1, unbatched: true}).produce(ctx, c, topic); err != nil {
			return err
		}
		return tenAtATime(count, func(i int) error {
			options := []kgo.Opt{kgo.ConsumeTopics(topic), kgo.ConsumerGroup(fmt.Sprint("group-", i)), kgo.DisableAutoCommit()}
			if consumerProtocol {
				options = append(options, kgo.ServerSideBalancer(), kgo.MaxVersions(withoutJoinGroup()))
			}
			member := c.client(options...)
			defer member.Close()
			return errors.Join(newTally(1, 8).receive(ctx, member, func(uint64) {}), member.CommitUncommittedOffsets(ctx))
		})
	}
}

// useACLs adds each in a request of its own, ten at a time, and then makes ten
// requests that it must refuse. Half of them are for a prefix.
func useACLs(ctx context.Context, c *contender, count int) error {
	client := c.client()
	defer client.Close()
	name := func(i int) string { return fmt.Sprintf("secret-%06d", i) }
	patterns := []kmsg.ACLResourcePatternType{kmsg.ACLResourcePatternTypeLiteral, kmsg.ACLResourcePatternTypePrefixed}
	err := tenAtATime(count, func(i int) error {
		request := &kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{{
			ResourceType: kmsg.ACLResourceTypeTopic, ResourceName: name(i), ResourcePatternType: patterns[i%2],
			Principal: "User:alice", Host: "*", Operation: kmsg.ACLOperationRead, PermissionType: kmsg.ACLPermissionTypeAllow,
		}}}
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Results[0].ErrorCode)
	})
	if err != nil {
		return err
	}
	return tenAtATime(10*count, func(i int) error {
		request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: new(name(i % count))}}}
		return cluster.Wait(ctx, func() error { // the broker hears of an ACL a moment after the controller
			response, err := request.RequestWith(ctx, client)
			if err == nil && response.Topics[0].ErrorCode != kerr.TopicAuthorizationFailed.Code {
				err = fmt.Errorf("%s is not refused", name(i%count))
			}
			return err
		})
	})
}

func tenAtATime(count int, work func(i int) error) error {
	const atOnce = 10
	return together(atOnce, func(first int) (err error) {
		for i := first; i < count && err == nil; i += atOnce {
			err = work(i)
		}
		return err
	})
}

// withoutJoinGroup keeps a client from falling back to the classic protocol unnoticed.
func withoutJoinGroup() *kversion.Versions {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.JoinGroup.Int16(), -1)
	return versions
}
