package consumerperf

import (
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
)

// tally is what had happened by some moment.
type tally struct {
	at             time.Time
	records, bytes int64
	rebalancing    time.Duration // with no partition to read
}

// meter counts records, and as the consumer's listener times its rebalances.
type meter struct {
	out  io.Writer
	date dateFormat
	now  func() time.Time

	first, reported, total tally
	owned                  int
	idleSince              time.Time // when it last came to own nothing
}

func (m *meter) start() {
	m.idleSince = m.now()
	m.first.at, m.reported.at = m.idleSince, m.idleSince
}

func (m *meter) count(records []*kgo.Record) {
	for _, record := range records {
		m.total.records++
		m.total.bytes += int64(len(record.Key) + len(record.Value))
	}
}

func (m *meter) Assigned(_, owned []pollloop.Partition, _ int32) {
	if m.owned == 0 {
		now := m.now()
		m.total.rebalancing += now.Sub(m.idleSince)
		m.idleSince = now
	}
	m.owned = len(owned)
}

func (m *meter) Revoked(partitions []pollloop.Partition) {
	m.owned -= len(partitions)
	if m.owned == 0 {
		m.idleSince = m.now()
	}
}

func (m *meter) Lost(partitions []pollloop.Partition)          { m.Revoked(partitions) }
func (m *meter) Started(pollloop.Partition, int64)             {}
func (m *meter) Fetched(int)                                   {}
func (m *meter) Committed(map[pollloop.Partition]int64, error) {}

func (m *meter) printHeader(detailed bool) {
	first := "start.time, end.time"
	if detailed {
		first = "time, threadId"
	}
	fmt.Fprintln(m.out, first+", data.consumed.in.MB, MB.sec, data.consumed.in.nMsg, nMsg.sec, "+
		"rebalance.time.ms, fetch.time.ms, fetch.MB.sec, fetch.nMsg.sec")
}

func (m *meter) printSummary() {
	m.total.at = m.now()
	fmt.Fprintf(m.out, "%s, %s, %s\n", m.date.format(m.first.at), m.date.format(m.total.at), m.total.since(m.first))
}

// printProgress prints a line if an interval has passed since the last.
func (m *meter) printProgress(interval time.Duration) {
	m.total.at = m.now()
	if m.total.at.Sub(m.reported.at) >= interval {
		fmt.Fprintf(m.out, "%s, 0, %s\n", m.date.format(m.total.at), m.total.since(m.reported))
		m.reported = m.total
	}
}

// since gives the totals, and the rates since an earlier tally. Kafka's MB has 2^20 bytes.
func (t tally) since(earlier tally) string {
	megabytes, records := float64(t.bytes-earlier.bytes)/(1<<20), float64(t.records-earlier.records)
	elapsed, rebalancing := t.at.Sub(earlier.at), t.rebalancing-earlier.rebalancing
	fetching := elapsed - rebalancing
	return fmt.Sprintf("%.4f, %.4f, %d, %.4f, %d, %d, %.4f, %.4f",
		float64(t.bytes)/(1<<20), rate(megabytes, elapsed), t.records, rate(records, elapsed),
		rebalancing.Milliseconds(), fetching.Milliseconds(), rate(megabytes, fetching), rate(records, fetching))
}

func rate(amount float64, over time.Duration) float64 {
	if over <= 0 {
		return 0
	}
	return amount / over.Seconds()
}
