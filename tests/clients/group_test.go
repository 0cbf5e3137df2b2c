//go:build clients

package clients

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	groupName       = "shipping"
	groupPartitions = 12 // in each topic
	commitInterval  = 500 * time.Millisecond
)

// group is members that keep one diary, and a producer that writes to their topics all the time.
type group struct {
	*stage
	file      *os.File
	processes map[string]*program // the members that are processes
	kills     map[string]func()   // all living members
	joined    int

	producer *kgo.Client
	topics   []string
	sent     int
}

// newGroup has shorter timeouts than the defaults. The session still outlasts a failover, on a busy machine too.
func newGroup(t *testing.T, brokers int) *group {
	s := newStage(t, brokers,
		"group.consumer.session.timeout.ms=30000", "group.consumer.min.session.timeout.ms=30000",
		"group.consumer.heartbeat.interval.ms=2000", "group.consumer.min.heartbeat.interval.ms=2000",
		"offsets.topic.num.partitions=3")
	file, err := os.OpenFile(filepath.Join(s.cluster.Spec.Dir, "diary"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	producer := harness.Client(t, s.cluster.Addresses(), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1))
	return &group{stage: s, file: file, processes: map[string]*program{}, kills: map[string]func(){}, producer: producer}
}

func (g *group) createTopic(name string) {
	g.dial().Create(harness.NewTopic(name, groupPartitions, int16(len(g.cluster.Brokers))))
}

// addTopic creates a topic that the group has to read.
func (g *group) addTopic(name string) {
	g.createTopic(name)
	g.topics = append(g.topics, name)
}

func (g *group) newName(kind string) string {
	g.joined++
	return fmt.Sprint(kind, "-", g.joined)
}

func (g *group) addJava(topic string, settings ...string) string {
	return g.addProgram("java", javaClass("Member"), topic, settings)
}

func (g *group) addLibrdkafka(topic string, settings ...string) string {
	return g.addProgram("librdkafka", []string{path(".clients/python/bin/python"), "-B", source("python/member.py")}, topic, settings)
}

func (g *group) addProgram(kind string, command []string, topic string, settings []string) string {
	name := g.newName(kind)
	member := g.startInto(g.file, command, append([]string{
		g.bootstrap, topic, groupName, name, "auto.offset.reset=earliest", fmt.Sprint("auto.commit.interval.ms=", commitInterval.Milliseconds()),
	}, settings...)...)
	g.processes[name], g.kills[name] = member, member.process.Kill
	return name
}

// addFranzGo runs a member of the consumer protocol in this process. Killing it cuts
// its connections first, so that it neither commits nor says goodbye.
func (g *group) addFranzGo(topic string) string {
	name := g.newName("franz-go")
	alive, die := context.WithCancel(context.Background())
	listener := func(verb string) func(context.Context, *kgo.Client, map[string][]int32) {
		return func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
			for _, partition := range partitions[topic] {
				if alive.Err() == nil {
					g.write("%s %s %s-%d", name, verb, topic, partition)
				}
			}
		}
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(g.cluster.Addresses()...), kgo.WithContext(alive), kgo.ClientID(name),
		kgo.ConsumerGroup(groupName), kgo.ConsumeTopics(topic), kgo.ServerSideBalancer(), kgo.Balancers(kgo.StickyBalancer()),
		kgo.AutoCommitInterval(commitInterval), kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsAssigned(listener("assigned")), kgo.OnPartitionsRevoked(listener("revoked")), kgo.OnPartitionsLost(listener("lost")),
		kgo.Dialer(func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(alive, network, address)
			if err == nil {
				context.AfterFunc(alive, func() { _ = conn.Close() })
			}
			return conn, err
		}),
	)
	require.NoError(g, err)
	var polling sync.WaitGroup
	polling.Go(func() {
		for alive.Err() == nil {
			client.PollFetches(alive).EachRecord(func(r *kgo.Record) { g.write("%s processed %s-%d %s", name, topic, r.Partition, r.Value) })
			client.AllowRebalance()
		}
	})
	g.kills[name] = sync.OnceFunc(func() {
		die()
		polling.Wait()
		client.Close()
	})
	g.Cleanup(g.kills[name])
	return name
}

func (g *group) write(format string, facts ...any) {
	if _, err := fmt.Fprintf(g.file, format+"\n", facts...); err != nil {
		g.Error(err)
	}
}

func (g *group) kill(name string) {
	g.kills[name]()
	g.write("%s killed -", name)
	delete(g.kills, name)
	delete(g.processes, name)
}

func (g *group) stop(name string) {
	g.feed()
	g.processes[name].stop()
	delete(g.kills, name)
	delete(g.processes, name)
}

// killCoordinator returns the node, for the test to start again.
func (g *group) killCoordinator() *cluster.Node {
	node := g.cluster.Node(g.dial().Member(groupName, g.topics[0]).Coordinator)
	node.Kill()
	return node
}

// feed sends a record to each partition, and does not wait: the producer retries for as long as it takes.
func (g *group) feed() {
	for _, topic := range g.topics {
		for partition := range int32(groupPartitions) {
			g.sent++
			g.producer.Produce(g.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: []byte(strconv.Itoa(g.sent))}, nil)
		}
	}
}

// await fails at once if the diary breaks a rule, or if a member has ended.
func (g *group) await(check func(diary) error) {
	g.Helper()
	require.NoError(g, cluster.Wait(patience(g), func() error {
		time.Sleep(100 * time.Millisecond) // the diary is read whole each time
		for name, member := range g.processes {
			require.True(g, member.process.Running(), "%s has ended:\n%s", name, member.complaints())
		}
		text, err := os.ReadFile(g.file.Name())
		require.NoError(g, err)
		lines := strings.Split(string(text), "\n")
		d, err := readDiary(lines[:len(lines)-1])
		require.NoError(g, err)
		return check(d)
	}))
}

// settle feeds the group until its living members share every partition evenly.
// It then waits until they have processed all that was ever sent.
func (g *group) settle() (owners map[string]string) {
	g.Helper()
	g.await(func(d diary) error {
		g.feed()
		owners = d.owners
		shares := map[string]int{}
		for _, owner := range owners {
			shares[owner]++
		}
		for name := range g.kills {
			if shares[name] != groupPartitions*len(g.topics)/len(g.kills) {
				return fmt.Errorf("%v are running, and the owners are %v", slices.Sorted(maps.Keys(g.kills)), owners)
			}
		}
		return nil
	})
	g.await(func(d diary) error {
		for value := 1; value <= g.sent; value++ {
			if !d.processed[strconv.Itoa(value)] {
				return fmt.Errorf("record %d of %d has not been processed", value, g.sent)
			}
		}
		return nil
	})
	return owners
}

// awaitProtocols waits until the coordinator has a group of the consumer protocol with so many
// members of each protocol. With none of the new one, the group must be a classic one.
func (g *group) awaitProtocols(classic, consumer int) {
	g.Helper()
	harness.WaitFor(g, "the members of each protocol", [2]int{classic, consumer}, func() (counts [2]int) {
		conn := g.dial()
		defer conn.Close()
		member := conn.Consumer(groupName, g.topics[0], "")
		defer member.Close()
		described := member.Describe()
		for _, m := range described.Members {
			counts[m.MemberType]++
		}
		if consumer == 0 {
			old := harness.Ask(member.Conn, 5, &kmsg.DescribeGroupsRequest{Groups: []string{groupName}}).Groups[0]
			return [2]int{len(old.Members), len(described.Members)}
		}
		return counts
	})
}
