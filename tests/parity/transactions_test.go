//go:build parity

package parity

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

const (
	transactionLog     = "__transaction_state"
	transactionTimeout = 900_000
)

// placeTransactionLog has the topic made, and moves its one partition to broker 1.
func (s *script) placeTransactionLog() {
	find := &kmsg.FindCoordinatorRequest{CoordinatorKey: "any", CoordinatorType: 1}
	harness.Wait(s.T, func() error { return kerr.ErrorForCode(harness.Ask(s.Conn, 3, find).ErrorCode) })
	harness.OK(s.T, s.Reassign(transactionLog, 0, []int32{1}).ErrorCode)
	s.AwaitLeader(transactionLog, 1)
	s.AwaitISR(transactionLog, 1)
	s.settle()
	s.producer()
}

// transactional is a producer with a transactional id.
type transactional struct {
	name  string
	id    int64
	epoch int16
}

func (p transactional) fields() with {
	return with{"TransactionalID": p.name, "ProducerID": p.id, "ProducerEpoch": p.epoch}
}

// producer returns a new one, which has started twice, so that there is an older epoch.
func (s *script) producer() transactional {
	p := transactional{name: s.fresh()}
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = &p.name, transactionTimeout
	for range 2 {
		harness.Wait(s.T, func() error {
			response := harness.Ask(s.Conn, 4, request)
			p.id, p.epoch = response.ProducerID, response.ProducerEpoch
			return kerr.ErrorForCode(response.ErrorCode)
		})
	}
	return p
}

// ongoing returns a new producer whose transaction has partition 0 of a topic.
func (s *script) ongoing(topic string) transactional {
	p := s.producer()
	harness.OK(s.T, harness.Ask(s.Conn, 3, &kmsg.AddPartitionsToTxnRequest{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{0}}},
	}).Topics[0].Partitions[0].ErrorCode)
	return p
}

// awaitCommit sends a commit again for as long as it is told to, as a client would.
func (s *script) awaitCommit(p transactional) {
	request := &kmsg.EndTxnRequest{TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Commit: true}
	harness.WaitFor(s.T, "whether the commit is still under way", false, func() bool {
		return harness.Ask(s.Conn, s.version, request).ErrorCode == kerr.ConcurrentTransactions.Code
	})
}

// askAsImpostors sends a request for all who only claim to be the producer, and for the
// producer itself to the wrong broker.
func (s *script) askAsImpostors(p transactional, request func(producer with) with) {
	s.ask("an old epoch", request(p.fields().and(with{"ProducerEpoch": p.epoch - 1})))
	s.ask("a later epoch", request(p.fields().and(with{"ProducerEpoch": p.epoch + 5})))
	s.ask("another producer id", request(p.fields().and(with{"ProducerID": int64(1) << 40})))
	s.ask("an unknown transactional id", request(p.fields().and(with{"TransactionalID": "nobody"})))
	s.ask("no transactional id", request(p.fields().and(with{"TransactionalID": ""})))
	s.askAt(s.nodes.Node(2).Address, "the wrong broker", request(p.fields()))
}

func initTransactionalProducer(s *script) {
	start := with{"TransactionalID": s.fresh(), "TransactionTimeoutMillis": transactionTimeout}
	s.ask("transactional", start)
	s.ask("transactional, again", start)
	s.ask("no timeout", start.and(with{"TransactionTimeoutMillis": 0}))
	s.ask("a long timeout", start.and(with{"TransactionTimeoutMillis": transactionTimeout + 1}))
	s.askAt(s.nodes.Node(2).Address, "the wrong broker", start)
	p := s.producer()
	s.ask("a later epoch", start.and(p.fields()).and(with{"ProducerEpoch": p.epoch + 5}))
	s.ask("a new epoch", start.and(p.fields()))
	s.ask("a new epoch, sent again", start.and(p.fields()))
}

func addPartitionsToTxn(s *script) {
	topic, p := s.topic(), s.producer()
	add := func(producer, more with, topics any) with {
		producer = producer.and(with{"Topics": topics})
		return producer.and(with{"Transactions": producer.and(more)})
	}
	first := with{"Topic": topic, "Partitions": 0}
	s.askAsImpostors(p, func(producer with) with { return add(producer, nil, first) })
	s.ask("an unknown topic", add(p.fields(), nil, list{first, with{"Topic": missing, "Partitions": 0}}))
	s.ask("an unknown partition", add(p.fields(), nil, with{"Topic": topic, "Partitions": 9}))
	s.ask("only verified, and not there", add(p.fields(), with{"VerifyOnly": true}, first))
	s.ask("good", add(p.fields(), nil, first))
	s.ask("only verified", add(p.fields(), with{"VerifyOnly": true}, first))
	s.ask("nothing", add(p.fields(), nil, list{}))
}

func addOffsetsToTxn(s *script) {
	p := s.producer()
	add := func(producer with) with { return producer.and(with{"Group": unknownGroup}) }
	s.askAsImpostors(p, add)
	s.ask("good", add(p.fields()))
	s.ask("no group id", p.fields())
}

func endTxn(s *script) {
	topic := s.topic()
	commit := func(producer with) with { return producer.and(with{"Commit": true}) }
	s.ask("a commit of nothing", commit(s.producer().fields()))
	s.ask("an abort of nothing", s.producer().fields())
	s.ask("an abort", s.ongoing(topic).fields())
	p := s.ongoing(topic)
	s.askAsImpostors(p, commit)
	s.ask("good", commit(p.fields()))
	s.awaitCommit(p)
	s.ask("sent again", commit(p.fields()))
	s.ask("an abort after it", p.fields())
}

func writeTxnMarkers(s *script) {
	topic, id := s.topic(), s.ProducerID()
	mark := func(topic string, partition int, more with) with {
		marker := with{"ProducerID": id, "ProducerEpoch": 3, "CoordinatorEpoch": 2}
		return with{"Markers": marker.and(more).and(with{"Topics": with{"Topic": topic, "Partitions": partition}})}
	}
	s.ask("good", mark(topic, 0, nil))
	s.ask("an old epoch", mark(topic, 0, with{"ProducerEpoch": 2}))
	s.ask("an old coordinator", mark(topic, 0, with{"CoordinatorEpoch": 1}))
	s.ask("nothing", with{})
	for name, at := range wrongPlaces {
		s.ask(name, mark(at.topic, at.partition, nil))
	}
}

func txnOffsetCommit(s *script) {
	m, p := s.stable(nil), s.producer()
	commit := func(producer with, topic string, partition with) with {
		return producer.and(as(m)).and(with{"Topics": s.named(topic).and(with{"Partitions": partition})})
	}
	offset := with{"Offset": 4}
	s.ask("before the group is added", commit(s.producer().fields(), plain, offset))
	harness.OK(s.T, harness.Ask(s.Conn, 3, &kmsg.AddOffsetsToTxnRequest{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Group: m.Group,
	}).ErrorCode)
	s.askAsImpostors(p, func(producer with) with { return commit(producer, plain, offset) })
	good := commit(p.fields(), plain, offset)
	s.ask("good", good)
	s.ask("an old generation", good.and(with{"Generation": 0}))
	s.ask("an unknown member", good.and(with{"MemberID": "nobody"}))
	s.ask("an outsider", good.and(with{"MemberID": "", "Generation": -1}))
	s.ask("an unknown topic", commit(p.fields(), missing, offset))
	s.ask("an unknown partition", commit(p.fields(), plain, with{"Partition": 9}))
	s.ask("nothing", p.fields().and(as(m)))
	s.note("what is stable", harness.Ask(s.Conn, 7, &kmsg.OffsetFetchRequest{Group: m.Group, RequireStable: true}))
}

func describeTransactions(s *script) {
	busy := s.ongoing(s.topic()).name
	s.ask("good", with{"TransactionalIDs": list{busy, s.producer().name}})
	s.ask("an unknown id", with{"TransactionalIDs": "nobody"})
	s.ask("no id", with{"TransactionalIDs": ""})
	s.ask("an id twice", with{"TransactionalIDs": list{busy, busy}})
	s.ask("nothing", with{})
	s.askAt(s.nodes.Node(2).Address, "the wrong broker", with{"TransactionalIDs": busy})
}

func listTransactions(s *script) {
	busy, idle := s.ongoing(s.topic()), s.producer()
	ours := with{"ProducerIDFilters": list{busy.id, idle.id}}
	s.ask("good", ours)
	s.ask("by state", ours.and(with{"StateFilters": "Ongoing"}))
	s.ask("an unknown state", ours.and(with{"StateFilters": "Asleep"}))
	s.ask("by duration", ours.and(with{"DurationFilterMillis": transactionTimeout}))
	s.ask("by pattern", ours.and(with{"TransactionalIDPattern": ".*" + idle.name[3:]}))
	s.ask("a pattern for a part", ours.and(with{"TransactionalIDPattern": "new"}))
	s.ask("a bad pattern", ours.and(with{"TransactionalIDPattern": "("}))
	all := harness.Ask(s.Conn, s.version, kmsg.NewPtrListTransactionsRequest())
	all.TransactionStates = slices.DeleteFunc(all.TransactionStates, func(t kmsg.ListTransactionsResponseTransactionState) bool {
		return t.ProducerID != busy.id && t.ProducerID != idle.id
	})
	s.note("everything", all)
}
