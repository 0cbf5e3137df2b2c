//go:build clients

package clients

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// stage is one test's cluster, and the test's own view of what clients did to it.
type stage struct {
	*testing.T
	cluster   *cluster.Cluster
	bootstrap string
	variables []string // for each program
	programs  int      // started so far
	made      int      // records made so far
}

func onOneAndOnThree(t *testing.T, test func(*stage)) {
	t.Run("one node", func(t *testing.T) { test(newStage(t, 1)) })
	t.Run("three nodes", func(t *testing.T) { test(newStage(t, 3)) })
}

// newStage starts brokers with their default timeouts, which are what a client's
// default retries are up against. Other settings are written "name=value".
func newStage(t *testing.T, brokers int, settings ...string) *stage {
	c := newCluster(t, brokers, settings...)
	require.NoError(t, c.Start(patience(t)))
	return &stage{T: t, cluster: c, bootstrap: strings.Join(c.Addresses(), ",")}
}

func newCluster(t *testing.T, brokers int, settings ...string) *cluster.Cluster {
	c := harness.New(t, cluster.Spec{Brokers: brokers})
	for _, node := range c.Nodes() {
		for shortened := range c.Spec.Settings {
			delete(node.Settings, shortened)
		}
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting, "=")
			node.Settings[name] = value
		}
		// For the topics that kcat, Streams and Spring create without saying.
		node.Settings["num.partitions"] = "3"
		node.Settings["default.replication.factor"] = fmt.Sprint(brokers)
		if harness.OnKafka() { // which, on one node, has no transactions without these
			node.Settings["transaction.state.log.replication.factor"] = fmt.Sprint(brokers)
			node.Settings["transaction.state.log.min.isr"] = fmt.Sprint(min(brokers, 2))
		}
	}
	return c
}

// failsOver reports whether this is the run in which a broker is killed.
func (s *stage) failsOver() bool { return len(s.cluster.Brokers) > 1 }

func (s *stage) dial() *harness.Conn {
	alive := slices.IndexFunc(s.cluster.Brokers, (*cluster.Node).Running)
	return harness.Dial(s, s.cluster.Brokers[alive].Address)
}

// newRecords returns "KEY VALUE" lines that were never sent before. The values
// compress well, since some clients send a batch as it is if it does not shrink.
func (s *stage) newRecords() (lines []string) {
	for range 30 {
		s.made++
		lines = append(lines, fmt.Sprintf("key-%d %d-%s", s.made, s.made, strings.Repeat("value", 50)))
	}
	return lines
}

// requireTopic requires that a topic exists, with a replica on each broker.
func (s *stage) requireTopic(topic string, partitions int) {
	s.Helper()
	conn := s.dial()
	conn.AwaitLeaders(topic)
	require.Len(s, conn.Metadata(topic).Topics[0].Partitions, partitions)
	require.Len(s, conn.Partition(topic, 0).Replicas, len(s.cluster.Brokers))
}

// killLeader kills, on three nodes, the broker that clients miss most: it leads a
// partition of the topic, and coordinates the group too.
func (s *stage) killLeader(topic, group string) {
	s.Helper()
	if !s.failsOver() {
		return
	}
	conn := s.dial()
	victim := conn.Member(group, topic).Coordinator
	leads := func(p kmsg.MetadataResponseTopicPartition) bool { return p.Leader == victim }
	require.True(s, slices.ContainsFunc(conn.Metadata(topic).Topics[0].Partitions, leads))
	s.cluster.Node(victim).Kill()
}

// log returns what a topic holds, one partition after another.
func (s *stage) log(topic string) (records []*kgo.Record) {
	s.Helper()
	conn := s.dial()
	defer conn.Close()
	conn.AwaitLeaders(topic)
	for _, partition := range conn.Metadata(topic).Topics[0].Partitions {
		leader := harness.Dial(s, s.cluster.Node(partition.Leader).Address)
		records = append(records, leader.ReadAll(topic, partition.Partition)...)
		_ = leader.Close()
	}
	return records
}

// awaitCommits waits until the client has committed all that the topic holds.
func (s *stage) awaitCommits(client *program, topic, group string) {
	s.Helper()
	client.await(func() error {
		ends := map[int32][]int64{}
		for _, record := range s.log(topic) {
			ends[record.Partition] = []int64{record.Offset + 1}
			if record.Attrs.IsTransactional() { // librdkafka may commit past the marker that follows
				ends[record.Partition] = []int64{record.Offset + 1, record.Offset + 2}
			}
		}
		conn := s.dial()
		defer conn.Close()
		coordinator := conn.Member(group, topic).Conn
		defer coordinator.Close()
		commits := harness.Ask(coordinator, 7, &kmsg.OffsetFetchRequest{Group: group})
		for _, committed := range commits.Topics {
			for _, partition := range committed.Partitions {
				if committed.Topic == topic && slices.Contains(ends[partition.Partition], partition.Offset) {
					delete(ends, partition.Partition)
				}
			}
		}
		if len(ends) > 0 {
			return fmt.Errorf("%s has not committed %v of %s (error: %w)", group, ends, topic, kerr.ErrorForCode(commits.ErrorCode))
		}
		return nil
	})
}

// requireSame requires the same lines in any order. Repeats are passed over if
// they are allowed.
func (s *stage) requireSame(what string, want, got []string, repeats bool) {
	s.Helper()
	if repeats {
		got = slices.Compact(slices.Sorted(slices.Values(got)))
	}
	require.ElementsMatch(s, want, got, what)
}

// awaitRecords waits until the client has printed all but some of the records.
func awaitRecords(client *program, records []string, but int) {
	client.stage.Helper()
	client.await(func() error {
		printed := strings.Join(client.printed(), "\n")
		missing := slices.DeleteFunc(slices.Clone(records), func(record string) bool { return strings.Contains(printed, record) })
		if len(missing) > but {
			return fmt.Errorf("the consumer has not printed %d records, such as %.20q", len(missing), missing[0])
		}
		return nil
	})
}

// format writes each record with a pattern for its partition, offset, key and value.
func format(pattern string, records []*kgo.Record) (lines []string) {
	for _, r := range records {
		lines = append(lines, fmt.Sprintf(pattern, r.Partition, r.Offset, r.Key, r.Value))
	}
	return lines
}

const asSent = "%[3]s %[4]s"

// stored waits until the topic holds the records, which must be in batches of the
// codec, and returns them.
func (s *stage) stored(topic string, records []string, codec string) (found []*kgo.Record) {
	s.Helper()
	harness.WaitFor(s, "the number of records stored", len(records), func() int {
		found = slices.DeleteFunc(s.log(topic), func(r *kgo.Record) bool {
			return !slices.Contains(records, fmt.Sprintf("%s %s", r.Key, r.Value))
		})
		return len(slices.Compact(slices.Sorted(slices.Values(format(asSent, found)))))
	})
	for _, record := range found {
		require.Equal(s, codec, allCodecs[record.Attrs.CompressionType()], "the codec of %s", record.Key)
	}
	return found
}
