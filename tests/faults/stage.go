package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	brokerCount = 4 // one more than a partition needs, so that it has somewhere to move
	voterCount  = 3

	offsetsTopic      = "__consumer_offsets"
	transactionsTopic = "__transaction_state"
)

// suspicion is how long silence takes to be noticed. Every timeout, the length of
// the faults and the pace of the clients follow from it.
var suspicion = 1500 * time.Millisecond

func millis(d time.Duration) string { return fmt.Sprint(d.Milliseconds()) }

func settings() map[string]string {
	return map[string]string{
		"broker.session.timeout.ms":                     millis(suspicion),
		"broker.heartbeat.interval.ms":                  millis(suspicion / 6),
		"replica.lag.time.max.ms":                       millis(suspicion),
		"replica.socket.timeout.ms":                     millis(2 * suspicion),
		"replica.fetch.backoff.ms":                      millis(suspicion / 10),
		"replica.high.watermark.checkpoint.interval.ms": millis(2 * suspicion),
		"offsets.commit.timeout.ms":                     millis(suspicion),
		"leader.imbalance.check.interval.seconds":       "10",
		"group.initial.rebalance.delay.ms":              "0",
		"group.min.session.timeout.ms":                  "1000",
		"offsets.topic.num.partitions":                  "2",
		"min.insync.replicas":                           "2",
		"log.roll.ms":                                   "10000", // so that segments roll, and commits are compacted
		"log.cleaner.backoff.ms":                        "3000",
		"log.initial.task.delay.ms":                     "0",
		"num.network.threads":                           "2",
		"num.io.threads":                                "2",

		"group.consumer.session.timeout.ms":        millis(2 * suspicion),
		"group.consumer.min.session.timeout.ms":    "1000",
		"group.consumer.heartbeat.interval.ms":     millis(suspicion / 2),
		"group.consumer.min.heartbeat.interval.ms": "100",

		"transaction.state.log.num.partitions":                        "2",
		"transaction.state.log.replication.factor":                    "3",
		"transaction.abort.timed.out.transaction.cleanup.interval.ms": millis(suspicion / 2),
	}
}

// Each topic is named for its number of replicas.
var topics = []kmsg.CreateTopicsRequestTopic{
	harness.NewPlacedTopic("three", [][]int32{{1, 2, 3}, {2, 3, 4}, {3, 4, 1}, {4, 1, 2}}),
	harness.NewPlacedTopic("two", [][]int32{{1, 3}, {4, 2}}, "min.insync.replicas=1"),
	harness.NewPlacedTopic("one", [][]int32{{2}}, "min.insync.replicas=1"),
}

// Only the copiers write to this one.
var output = harness.NewPlacedTopic(outputTopic, [][]int32{{1, 3, 4}, {3, 2, 1}, {4, 2, 3}})

var replicationFactors = map[string]int{"three": 3, "two": 2, "one": 1, outputTopic: 3, offsetsTopic: 3, transactionsTopic: 3}

var partitions, outputs = partitionsOf(topics...), partitionsOf(output)

func partitionsOf(topics ...kmsg.CreateTopicsRequestTopic) (all []partition) {
	for _, topic := range topics {
		for _, placed := range topic.ReplicaAssignment {
			all = append(all, partition{topic.Topic, placed.Partition})
		}
	}
	return all
}

var everyPartition = slices.Concat(partitions, outputs,
	[]partition{{offsetsTopic, 0}, {offsetsTopic, 1}, {transactionsTopic, 0}, {transactionsTopic, 1}})

// stage is a cluster whose every connection passes through the network.
type stage struct {
	*cluster.Cluster
	network
	recorder
	advertised map[int32]string
	copies     *copies
	// busy is held by the fault that has a node's process in hand.
	busy [brokerCount + 1]sync.Mutex
}

// newStage lays a cluster out, on Raft unless the spec names a ZooKeeper server.
func newStage(spec cluster.Spec) (s *stage, err error) {
	spec.Brokers, spec.Settings = brokerCount, settings()
	s = &stage{advertised: map[int32]string{}}
	if s.Cluster, err = cluster.New(spec); err != nil {
		return nil, err
	}
	s.copies = newCopies(s.Brokers)
	proxy := func(route flow, target string) string {
		address, failure := s.proxy(route, target)
		err = errors.Join(err, failure)
		return address
	}
	var voters []string
	for _, node := range s.Brokers {
		s.advertised[node.ID] = proxy(flow{anyone, node.ID, false}, node.Address)
		node.Settings["advertised.listeners"] = "PLAINTEXT://" + s.advertised[node.ID]
		switch {
		case spec.ZooKeeper != "":
			node.Settings["zookeeper.connect"] = proxy(flow{node.ID, zooKeeper, true}, spec.ZooKeeper)
			node.Settings["zookeeper.session.timeout.ms"] = millis(suspicion)
			node.Settings["zookeeper.connection.timeout.ms"] = "60000" // it may start during a cut
		case node.ID <= voterCount:
			voters = append(voters, fmt.Sprintf("%d@%s", node.ID, proxy(flow{anyone, node.ID, true}, node.ControllerAddress)))
		default:
			node.Settings["process.roles"], node.Settings["listeners"] = "broker", "PLAINTEXT://"+node.Address
		}
	}
	if spec.ZooKeeper == "" {
		for _, node := range s.Brokers {
			node.Settings["controller.quorum.voters"] = strings.Join(voters, ",")
			node.Settings["controller.quorum.fetch.timeout.ms"] = millis(suspicion / 2)
			node.Settings["controller.quorum.election.timeout.ms"] = millis(suspicion / 2)
		}
	}
	return s, err
}

func (s *stage) open(ctx context.Context) error {
	if err := s.Start(ctx); err != nil {
		return err
	}
	return cluster.Wait(ctx, func() error {
		request := &kmsg.CreateTopicsRequest{Version: 5, Topics: append(slices.Clone(topics), output), TimeoutMillis: 5000}
		created, err := ask(ctx, s.Brokers[0].Address, request)
		if err != nil {
			return err
		}
		for _, topic := range created.Topics {
			if topic.ErrorCode != kerr.TopicAlreadyExists.Code {
				err = errors.Join(err, kerr.ErrorForCode(topic.ErrorCode))
			}
		}
		return err
	})
}

// activeController asks each candidate to hear a heartbeat from no broker at all.
// Only the active one looks far enough to say so.
func (s *stage) activeController(ctx context.Context) (active *cluster.Node, err error) {
	err = cluster.Wait(ctx, func() error {
		for _, active = range s.Brokers {
			if s.Spec.ZooKeeper == "" && active.ID > voterCount {
				continue
			}
			answer, err := ask(ctx, cmp.Or(active.ControllerAddress, active.Address), &kmsg.BrokerHeartbeatRequest{BrokerID: -1})
			if err == nil && answer.ErrorCode == kerr.StaleBrokerEpoch.Code {
				return nil
			}
		}
		return errors.New("there is no active controller")
	})
	return active, err
}

// ask sends one request, and gives up on a node that is frozen.
func ask[R kmsg.Response](ctx context.Context, address string, request harness.Request[R]) (response R, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*suspicion)
	defer cancel()
	answer, err := cluster.Request(ctx, address, request)
	if err != nil {
		return response, err
	}
	return answer.(R), nil
}

// pause reports whether ctx lasted that long.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
