//go:build clients

package clients

import (
	"fmt"
	"slices"
)

// library is a client whose program keeps to the package's contract.
type library struct {
	name       string
	command    []string
	codecs     []string // all of them if nil
	idempotent bool     // by default; if not, a failover may store a record twice
	holdsBack  int      // records at the end of its input that it may keep until more arrive
	fenced     string   // a pattern for what a fenced producer says; empty if it has no transactions
	copies     bool     // its program has the verb copy
	logsIn     bool     // its program heeds CLIENT_PASSWORD
}

func (l library) test(s *stage) {
	const topic, group, asPrinted = "orders", "shipping", "%d %d %s %s"
	start := func(verb string, rest ...string) *program {
		return s.start(l.command, append([]string{verb, s.bootstrap, topic}, rest...)...)
	}
	var sent []string
	produce := func(codec string) []string {
		producer, records := start("produce", codec), s.newRecords()
		producer.send(records)
		producer.finish()
		sent = append(sent, records...)
		return format(asPrinted, s.stored(topic, records, codec))
	}

	start("create", fmt.Sprint(len(s.cluster.Brokers))).finish()
	s.requireTopic(topic, 3)
	if l.codecs == nil {
		l.codecs = allCodecs
	}
	for _, codec := range l.codecs {
		produce(codec)
	}

	// One producer and one consumer live through the kill.
	producer, consumer := start("produce", "none"), start("consume", group, "read_uncommitted")
	before, after := s.newRecords(), s.newRecords()
	sent = slices.Concat(sent, before, after)
	producer.send(before)
	awaitRecords(consumer, before, l.holdsBack)
	s.killLeader(topic, group)
	producer.send(after)
	producer.finish()
	awaitRecords(consumer, sent, 0)
	s.awaitCommits(consumer, topic, group)
	consumer.stop()
	log := s.log(topic)
	s.requireSame("what was sent, and what is stored", sent, format(asSent, log), s.failsOver() && !l.idempotent)
	s.requireSame("what is stored, and what was consumed", format(asPrinted, log), consumer.printed(), s.failsOver())

	// The next member gets what is new, and nothing else.
	news := produce("none")
	consumer = start("consume", group, "read_committed")
	awaitRecords(consumer, news, 0)
	s.awaitCommits(consumer, topic, group)
	consumer.stop()
	s.requireSame("what is new, and what was consumed", news, consumer.printed(), false)
}
