//go:build clients

package clients

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/tests/harness"
)

// testSpringExample runs examples/spring once for each codec. Each run sends,
// receives, and must resume where the one before it stopped.
func testSpringExample(s *stage) {
	const topic, group, asPrinted = "orders", "shipping", "partition %d, offset %d: %s %s"
	var sent []string
	for run, codec := range allCodecs {
		application := s.start(java("-jar", path("examples/spring/target/orders.jar")),
			"--spring.kafka.bootstrap-servers="+s.bootstrap,
			"--spring.kafka.producer.compression-type="+codec,
			"--spring.kafka.consumer.isolation-level="+[]string{"read_uncommitted", "read_committed"}[run%2])
		var records []string
		send := func() {
			more := s.newRecords()
			records = append(records, more...)
			application.send(more)
			awaitRecords(application, more, 0)
		}
		send()
		s.requireTopic(topic, 6)
		halfWay := run == len(allCodecs)/2
		if halfWay {
			s.killLeader(topic, group)
			send()
		}
		s.awaitCommits(application, topic, group)
		application.stop()

		received := slices.DeleteFunc(application.printed(), func(line string) bool { return !strings.HasPrefix(line, "partition ") })
		s.requireSame("what is new, and what was received", format(asPrinted, s.stored(topic, records, codec)), received, halfWay && s.failsOver())
		sent = append(sent, records...)
	}
	s.requireSame("what was sent, and what is stored", sent, format(asSent, s.log(topic)), false)
}

// testSpringExactlyOnce runs the example with its profile for transactions, and kills
// a broker while an invoice is being written. Each order must get one invoice.
func testSpringExactlyOnce(s *stage) {
	const from, to, group = "orders", "invoices", "billing"
	application := s.start(java("-jar", path("examples/spring/target/orders.jar")),
		"--spring.kafka.bootstrap-servers="+s.bootstrap, "--spring.profiles.active=exactly-once")
	sent := s.newRecords()
	application.send(sent)
	awaitRecords(application, sent, 0)
	s.awaitCommits(application, from, group)

	producer := harness.Client(s, s.cluster.Addresses(), kgo.DefaultProduceTopic(from))
	feed := func() {
		var orders []*kgo.Record
		for _, line := range s.newRecords() {
			customer, order, _ := strings.Cut(line, " ")
			orders = append(orders, kgo.KeyStringRecord(customer, order))
			sent = append(sent, line)
		}
		require.NoError(s, producer.ProduceSync(harness.Context(s), orders...).FirstErr())
	}
	s.killInTransaction(application, to, feed)
	feed()
	s.awaitCommits(application, from, group)
	application.stop()
	s.requireCommitted(to, sent)
}
