//go:build clients

package clients

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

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
			got := map[string]int{}
			for _, record := range s.log(to) {
				got[string(record.Key)], _ = strconv.Atoi(string(record.Value)) // 0 is never wanted
			}
			if !maps.Equal(want, got) {
				return fmt.Errorf("the counts are %v, not %v", got, want)
			}
			return nil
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

func testExactlyOnceWordCount(t *testing.T) {
	harness.GlassOnly(t, "Kafka has transactions")
	s := newStage(t, 1)
	conn := s.dial()
	s.start(javaClass("WordCount"), s.bootstrap, conn.Topic(1), conn.Topic(1), t.TempDir(), "exactly_once_v2").requireRefused(brokersWords)
}
