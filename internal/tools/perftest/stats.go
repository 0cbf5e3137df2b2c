package perftest

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// stats are about the records that have been acknowledged.
type stats struct {
	records, bytes int
	total, worst   time.Duration
	byMillisecond  map[int64]int
}

func (s *stats) add(size int, latency time.Duration) {
	if s.byMillisecond == nil {
		s.byMillisecond = map[int64]int{}
	}
	s.records, s.bytes = s.records+1, s.bytes+size
	s.total, s.worst = s.total+latency, max(s.worst, latency)
	s.byMillisecond[latency.Milliseconds()]++
}

// summary is the last line that Kafka's tool prints. Its MB has 2^20 bytes.
func (s *stats) summary(elapsed time.Duration) string {
	return fmt.Sprintf("%d records sent, %f records/sec (%.2f MB/sec), %.2f ms avg latency, %.2f ms max latency, "+
		"%d ms 50th, %d ms 95th, %d ms 99th, %d ms 99.9th.",
		s.records, float64(s.records)/elapsed.Seconds(), float64(s.bytes)/(1<<20)/elapsed.Seconds(),
		1000*s.total.Seconds()/float64(s.records), 1000*s.worst.Seconds(),
		s.permille(500), s.permille(950), s.permille(990), s.permille(999))
}

func (s *stats) permille(rank int) (latency int64) {
	below := s.records * rank / 1000
	for _, latency = range slices.Sorted(maps.Keys(s.byMillisecond)) {
		if below -= s.byMillisecond[latency]; below < 0 {
			break
		}
	}
	return latency
}
