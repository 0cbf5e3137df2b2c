//go:build clients

package clients

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/tests/harness"
)

const (
	wordCountGroup = "word-count"
	wordsByWord    = "word-count-KSTREAM-AGGREGATE-STATE-STORE-0000000003-repartition"
)

// testWordCount is slow because Streams, by default, holds counts back until it
// commits, every 30 seconds.
func testWordCount(s *stage) {
	conn, replicas := s.dial(), int16(len(s.cluster.Brokers))
	from, to := conn.ReplicatedTopic(3, replicas), conn.ReplicatedTopic(3, replicas)
	producer := harness.Client(s, s.cluster.Addresses(), kgo.DefaultProduceTopic(from), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	want := map[string]int{}
	count := func(application *program, lines ...string) {
		for _, line := range lines {
			require.NoError(s, producer.ProduceSync(harness.Context(s), kgo.StringRecord(line)).FirstErr())
			for word := range strings.FieldsSeq(line) {
				want[word]++
			}
		}
		application.await(func() error {
			return sameCounts(want, s.log(to))
		})
		// Or the kill could make it count some words again, as at-least-once allows.
		s.awaitCommits(application, from, wordCountGroup)
		s.awaitCommits(application, wordsByWord, wordCountGroup)
	}

	application := s.start(javaClass("WordCount"), s.bootstrap, from, to, s.TempDir(), "at_least_once")
	count(application, "a log is a file", "a topic is many logs", "a group reads a topic")
	if s.failsOver() {
		s.killLeader(from, wordCountGroup)
		count(application, "a leader is gone", "a follower is the leader", "the group reads on")
	}
	application.stop()

	// With an empty state folder, the counts so far can only come from the changelog.
	application = s.start(javaClass("WordCount"), s.bootstrap, from, to, s.TempDir(), "at_least_once")
	count(application, "a topic is a table", "the log is the truth", "a group resumes")
	application.stop()
}

// testExactlyOnceWordCount kills a broker while some counts are written and not committed.
func testExactlyOnceWordCount(s *stage) {
	conn, replicas := s.dial(), int16(len(s.cluster.Brokers))
	from, to := conn.ReplicatedTopic(3, replicas), conn.ReplicatedTopic(3, replicas)
	producer := harness.Client(s, s.cluster.Addresses(), kgo.DefaultProduceTopic(from), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	want := map[string]int{}
	send := func(line string) {
		require.NoError(s, producer.ProduceSync(harness.Context(s), kgo.StringRecord(line)).FirstErr())
		for word := range strings.FieldsSeq(line) {
			want[word]++
		}
	}
	feed := func() { send("a topic is many logs and a log is a file") }
	application := s.start(javaClass("WordCount"), s.bootstrap, from, to, s.TempDir(), "exactly_once_v2")
	awaitCounts := func() { application.await(func() error { return sameCounts(want, s.committed(to)) }) }

	feed()
	awaitCounts()
	s.killInTransaction(application, to, feed)
	feed()

	// A count on its way to too much passes through the right number. New words, sent
	// last and to every partition, are counted only when all the others have been.
	s.awaitCommits(application, from, wordCountGroup)
	send("b c d e f g h i j k l m n o p q r s t u v w x y z")
	awaitCounts()
	application.stop()
	require.NoError(s, sameCounts(want, s.committed(to)))
}

// sameCounts compares each word's last count with the one that is wanted.
func sameCounts(want map[string]int, counts []*kgo.Record) error {
	got := map[string]int{}
	for _, record := range counts {
		got[string(record.Key)], _ = strconv.Atoi(string(record.Value)) // 0 is never wanted
	}
	if !maps.Equal(want, got) {
		return fmt.Errorf("the counts are %v, not %v", got, want)
	}
	return nil
}
