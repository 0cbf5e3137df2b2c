//go:build clients

package clients

import (
	"slices"
	"strings"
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
