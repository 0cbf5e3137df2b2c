//go:build clients

package clients

import (
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// testTransactions has three producers take one transactional id in turn, while the
// library's own consumer reads with read_committed.
func (l library) testTransactions(s *stage) {
	topic := s.dial().ReplicatedTopic(3, int16(len(s.cluster.Brokers)))
	consumer := s.start(l.command, "consume", s.bootstrap, topic, "shipping", "read_committed")
	newProducer := func() *program { return s.start(l.command, "transact", s.bootstrap, topic, "payments") }
	// write waits for the log, so that an abort has more to undo than a client's buffer.
	var written, committed []string
	write := func(producer *program) []string {
		records := s.newRecords()
		producer.do("begin")
		producer.send(records)
		producer.await(func() error { return s.holds(topic, len(written)+len(records)) })
		written = append(written, records...)
		return records
	}
	commit := func(producer *program) {
		records := write(producer)
		s.requireSame("what was committed, and what can be read", committed, format(asSent, s.committed(topic)), false)
		producer.do("commit")
		awaitRecords(consumer, records, 0)
		committed = append(committed, records...)
	}

	first := newProducer()
	commit(first)
	write(first)
	first.do("abort")
	commit(first)

	// The first learns from its commit that it is fenced.
	write(first)
	second := newProducer()
	commit(second)
	first.send([]string{"commit"})
	first.requireFailure(l.fenced)

	// The second learns it from a write, which must not reach the log.
	write(second)
	third := newProducer()
	commit(third)
	second.send(append(s.newRecords(), "commit"))
	second.requireFailure(l.fenced)

	commit(third)
	third.finish()
	consumer.stop()
	readable := s.committed(topic)
	s.requireSame("what was written, and what is stored", written, format(asSent, s.log(topic)), false)
	s.requireSame("what was committed, and what can be read", committed, format(asSent, readable), false)
	s.requireSame("what can be read, and what was consumed", format("%d %d %s %s", readable), consumer.printed(), false)

	if l.copies {
		l.testCopy(s, topic, committed)
	}
}

// testCopy has the library commit a group's offsets inside its transactions.
func (l library) testCopy(s *stage, from string, committed []string) {
	const group = "billing"
	to := s.dial().ReplicatedTopic(3, int16(len(s.cluster.Brokers)))
	copier := s.start(l.command, "copy", s.bootstrap, from, group, to)
	s.awaitCommits(copier, from, group)
	copier.stop()
	s.requireCommitted(to, committed)
}

// requireCommitted requires that read_committed gives these records, once each. It
// waits, since a transaction's markers do not reach all of its partitions at once.
func (s *stage) requireCommitted(topic string, records []string) {
	s.Helper()
	harness.WaitFor(s, "the number of committed records", len(records), func() int { return len(s.committed(topic)) })
	s.requireSame("what was sent, and what is committed", records, format(asSent, s.committed(topic)), false)
}

// holds checks that a topic has at least so many records, committed or not.
func (s *stage) holds(topic string, records int) error {
	stored := len(s.log(topic))
	if stored < records {
		return fmt.Errorf("%s has %d records, not %d", topic, stored, records)
	}
	return nil
}

// committed is log without the records that read_committed hides.
func (s *stage) committed(topic string) (records []*kgo.Record) {
	s.Helper()
	conn := s.dial()
	defer conn.Close()
	conn.AwaitLeaders(topic)
	for _, partition := range conn.Metadata(topic).Topics[0].Partitions {
		leader := harness.Dial(s, s.cluster.Node(partition.Leader).Address)
		records = append(records, readCommitted(leader, topic, partition.Partition)...)
		_ = leader.Close()
	}
	return records
}

func readCommitted(leader *harness.Conn, topic string, partition int32) (records []*kgo.Record) {
	leader.T.Helper()
	options := kgo.ProcessFetchPartitionOpts{Topic: topic, Partition: partition, IsolationLevel: kgo.ReadCommitted()}
	for {
		request := harness.Fetch(topic, partition, options.Offset)
		request.IsolationLevel = 1
		fetched := harness.Ask(leader, harness.FetchVersion, request).Topics[0].Partitions[0]
		decoded, next := kgo.ProcessFetchPartition(options, &fetched, kgo.DefaultDecompressor(), nil)
		require.NoError(leader.T, decoded.Err)
		if next == options.Offset {
			return records
		}
		records = append(records, decoded.Records...)
		options.Offset = next
	}
}

// killInTransaction feeds the application until it is caught with a transaction open
// on the topic, and kills that transaction's coordinator. The application is frozen
// meanwhile, or it would have committed long before the kill. One node is started
// again; of three, two carry on.
func (s *stage) killInTransaction(application *program, topic string, feed func()) {
	s.Helper()
	var victim *cluster.Node
	application.await(func() error {
		require.NoError(s, application.process.Signal(syscall.SIGSTOP))
		defer func() { require.NoError(s, application.process.Signal(syscall.SIGCONT)) }()
		for _, broker := range s.cluster.Brokers {
			if s.coordinatesWriteTo(broker, topic) {
				victim = broker
				victim.Kill()
				return nil
			}
		}
		feed()
		return errors.New("no transaction is open on " + topic)
	})
	if !s.failsOver() {
		require.NoError(s, victim.Start(harness.Context(s)))
	}
}

// coordinatesWriteTo reports whether the broker coordinates an open transaction that has the topic in it.
func (s *stage) coordinatesWriteTo(broker *cluster.Node, topic string) bool {
	conn := harness.Dial(s, broker.Address)
	defer conn.Close()
	describe := &kmsg.DescribeTransactionsRequest{}
	for _, listed := range harness.Ask(conn, 0, &kmsg.ListTransactionsRequest{}).TransactionStates {
		describe.TransactionalIDs = append(describe.TransactionalIDs, listed.TransactionalID)
	}
	isTopic := func(t kmsg.DescribeTransactionsResponseTransactionStateTopic) bool { return t.Topic == topic }
	for _, transaction := range harness.Ask(conn, 0, describe).TransactionStates {
		if transaction.State == "Ongoing" && slices.ContainsFunc(transaction.Topics, isTopic) {
			return true
		}
	}
	return false
}
