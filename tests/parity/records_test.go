//go:build parity

package parity

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// place is a partition that a request may name.
type place struct {
	topic     string
	partition int
}

// wrongPlaces are the partitions that broker 1 does not lead.
var wrongPlaces = map[string]place{
	"an unknown topic":     {missing, 0},
	"an illegal name":      {illegal, 0},
	"an unknown partition": {plain, 9},
	"a negative partition": {plain, -1},
	"a follower":           {followed, 0},
	"no replica":           {elsewhere, 0},
}

func produce(s *script) {
	if s.version < 3 {
		s.ask("an old format", with{"Acks": 1})
		return
	}
	to := func(topic string, partition int, records []byte) with {
		return with{"Acks": -1, "Topics": s.named(topic).and(with{"Partitions": with{"Partition": partition, "Records": records}})}
	}
	topic, good := s.topic("max.message.bytes=1000"), batch("a", "b").Bytes()
	s.ask("good", to(topic, 0, good))
	s.ask("acks=1", to(topic, 0, good).and(with{"Acks": 1}))
	s.ask("acks=2", to(topic, 0, good).and(with{"Acks": 2}))
	s.ask("nothing", with{"Acks": 1})
	s.ask("no partitions", with{"Acks": 1, "Topics": s.named(topic)})
	s.ask("an internal topic", to(offsets, 0, good))
	for name, at := range wrongPlaces {
		s.ask(name, to(at.topic, at.partition, good))
	}

	changed := func(change func(*harness.Batch)) []byte {
		b := batch("a", "b")
		change(&b)
		return b.Bytes()
	}
	damaged := slices.Clone(good)
	damaged[len(damaged)-2]++
	// Null records are not among these, because Kafka never responds to them.
	for name, records := range map[string][]byte{
		"no records":          {},
		"half a batch":        good[:len(good)-3],
		"two batches":         slices.Concat(good, good),
		"a wrong checksum":    damaged,
		"too large":           batch(strings.Repeat("x", 1000)).Bytes(),
		"an empty batch":      batch().Bytes(),
		"a wrong count":       changed(func(b *harness.Batch) { b.NumRecords = 3 }),
		"a base offset":       changed(func(b *harness.Batch) { b.FirstOffset = 5 }),
		"a control batch":     changed(func(b *harness.Batch) { b.Attributes = 0x20 }),
		"an unknown codec":    changed(func(b *harness.Batch) { b.Attributes = 7 }),
		"an unknown magic":    changed(func(b *harness.Batch) { b.Magic = 3 }),
		"a negative sequence": batch("a").From(1<<40, 0, -1).Bytes(),
		"far in the future":   harness.BatchOf(1<<50, kmsg.Record{}).Bytes(),
	} {
		s.ask(name, to(topic, 0, records))
	}

	id := s.ProducerID()
	s.ask("idempotent", to(topic, 0, batch("a").From(id, 1, 0).Bytes()))
	s.ask("sent again", to(topic, 0, batch("a").From(id, 1, 0).Bytes()))
	s.ask("a gap in the sequence", to(topic, 0, batch("a").From(id, 1, 5).Bytes()))
	s.ask("an old epoch", to(topic, 0, batch("a").From(id, 0, 1).Bytes()))
	s.ask("a new producer, not from 0", to(topic, 0, batch("a").From(s.ProducerID(), 0, 5).Bytes()))

	compacted := s.topic("cleanup.policy=compact", "message.timestamp.type=LogAppendTime")
	s.ask("a new producer, not from 0, in an empty log", to(compacted, 0, keyed().From(s.ProducerID(), 0, 5).Bytes()))
	s.ask("no key", to(compacted, 0, good))
	s.ask("the broker's time", to(compacted, 0, keyed().Bytes()))

	partition := with{"Records": good}
	s.ask("a partition twice", with{"Acks": 1, "Topics": s.named(topic).and(with{"Partitions": list{partition, partition}})})
}

func keyed() harness.Batch { return harness.BatchOf(firstTimestamp, kmsg.Record{Key: []byte("k")}) }

func fetch(s *script) {
	from := func(topic string, partition with) with {
		partition = with{"PartitionMaxBytes": 1 << 20}.and(partition)
		return with{"ReplicaID": -1, "Topics": s.named(topic).and(with{"Partitions": partition})}
	}
	at := func(offset int) with { return with{"FetchOffset": offset} }
	good := from(plain, at(1))
	s.ask("good", good)
	s.ask("read_committed", good.and(with{"IsolationLevel": 1}))
	s.ask("an unknown isolation level", good.and(with{"IsolationLevel": 2}))
	s.ask("inside a batch", from(plain, at(3)))
	s.ask("at the end", from(plain, at(5)))
	s.ask("past the end", from(plain, at(6)))
	s.ask("before the start", from(plain, at(0)))
	s.ask("a negative offset", from(plain, at(-1)))
	s.ask("an empty log", from(plain, with{"Partition": 1}))
	s.ask("no room in the partition", from(plain, at(1).and(with{"PartitionMaxBytes": 0})))
	s.ask("no room in the response", good.and(with{"MaxBytes": 1}))
	s.ask("room for a batch and a half", from(plain, at(1).and(with{"PartitionMaxBytes": 120})))
	s.ask("a later epoch", from(plain, at(1).and(with{"CurrentLeaderEpoch": 5})))
	s.ask("the last fetched epoch", from(plain, at(2).and(with{"LastFetchedEpoch": 0})))
	s.ask("diverged", from(plain, at(9).and(with{"LastFetchedEpoch": 0})))
	s.ask("a later last fetched epoch", from(plain, at(2).and(with{"LastFetchedEpoch": 5})))
	s.ask("nothing", with{"ReplicaID": -1})
	s.ask("a new session", good.and(with{"SessionEpoch": 0}))
	s.ask("an unknown session", good.and(with{"SessionID": 7, "SessionEpoch": 1}))
	s.ask("a rack", good.and(with{"Rack": "b"}))
	as := func(id int) with {
		if s.version >= 15 {
			return with{"ReplicaState": with{"ID": id}}
		}
		return with{"ReplicaID": id}
	}
	s.ask("a tool", good.and(as(-2)))
	s.ask("a tool at a follower", from(followed, at(0)).and(as(-2)))
	s.ask("a broker that is no replica", from(plain, at(1).and(with{"CurrentLeaderEpoch": 0})).and(as(2)))
	s.ask("a broker that is no replica, with no epoch", good.and(as(2)))
	for name, at := range wrongPlaces {
		s.ask(name, from(at.topic, with{"Partition": at.partition}))
	}
	partition := at(1).and(with{"PartitionMaxBytes": 1 << 20})
	s.ask("a partition twice", with{"ReplicaID": -1, "Topics": s.named(plain).and(with{"Partitions": list{partition, partition}})})
}

func listOffsets(s *script) {
	in := func(topic string, partitions any) with {
		return with{"ReplicaID": -1, "Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	for name, timestamp := range map[string]int64{
		"latest": -1, "earliest": -2, "newest": -3, "earliest local": -4, "latest tiered": -5, "earliest pending": -6,
		"an unknown time": -7, "long ago": 0, "a time": firstTimestamp + 2, "the future": firstTimestamp + 9,
	} {
		wanted := with{"Timestamp": timestamp}
		s.ask(name, in(plain, wanted))
		s.ask(name+", of none", in(plain, wanted.and(with{"Partition": 1})))
		s.ask(name+", at a follower", in(followed, wanted))
		s.ask(name+", for a tool at a follower", in(followed, wanted).and(with{"ReplicaID": -2}))
		s.ask(name+", for a replica", in(plain, wanted).and(with{"ReplicaID": 2}))
	}
	latest := with{"Timestamp": -1}
	for name, at := range wrongPlaces {
		s.ask(name, in(at.topic, latest.and(with{"Partition": at.partition})))
	}
	s.ask("read_committed", in(plain, latest).and(with{"IsolationLevel": 1}))
	s.ask("a later epoch", in(plain, latest.and(with{"CurrentLeaderEpoch": 5})))
	s.ask("a partition twice", in(plain, list{latest, latest}))
	topic := with{"Topic": plain, "Partitions": latest}
	s.ask("a topic twice", with{"ReplicaID": -1, "Topics": list{topic, topic}})
	s.ask("nothing", with{"ReplicaID": -1})
}

func offsetForLeaderEpoch(s *script) {
	in := func(topic string, partitions any) with {
		return with{"ReplicaID": -1, "Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	s.ask("good", in(plain, with{}))
	s.ask("an empty log", in(plain, with{"Partition": 1}))
	s.ask("a later epoch", in(plain, with{"LeaderEpoch": 5}))
	s.ask("no epoch", in(plain, with{"LeaderEpoch": -1}))
	s.ask("a later current epoch", in(plain, with{"CurrentLeaderEpoch": 5}))
	s.ask("a partition twice", in(plain, list{with{}, with{}}))
	s.ask("nothing", with{})
	for name, at := range wrongPlaces {
		s.ask(name, in(at.topic, with{"Partition": at.partition}))
	}
}

func deleteRecords(s *script) {
	before := func(topic string, partition, offset int) with {
		return with{"Topics": with{"Topic": topic, "Partitions": with{"Partition": partition, "Offset": offset}}}
	}
	topic := s.topic()
	s.Append(topic, "a", "b", "c")
	s.ask("good", before(topic, 0, 2))
	s.ask("before the start", before(topic, 0, 1))
	s.ask("past the end", before(topic, 0, 4))
	s.ask("a negative offset", before(topic, 0, -2))
	s.ask("a partition twice", with{"Topics": with{"Topic": topic, "Partitions": list{with{"Offset": 2}, with{"Offset": 2}}}})
	s.ask("everything", before(topic, 0, -1))
	s.ask("a compacted topic", before(s.topic("cleanup.policy=compact"), 0, 0))
	s.ask("an internal topic", before(offsets, 0, 0))
	s.ask("nothing", with{})
	for name, at := range wrongPlaces {
		s.ask(name, before(at.topic, at.partition, 0))
	}
}

func initProducerID(s *script) {
	id := s.ProducerID()
	s.ask("good", with{})
	s.ask("again", with{"ProducerID": id, "ProducerEpoch": 0})
	s.ask("an id with no epoch", with{"ProducerID": id})
	s.ask("an epoch with no id", with{"ProducerEpoch": 0})
	s.ask("an empty transactional id", with{"TransactionalID": ""})
	initTransactionalProducer(s)
}

func describeProducers(s *script) {
	of := func(topic string, partitions any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	topic := s.topic()
	harness.OK(s.T, s.Produce(topic, batch("a", "b").From(s.ProducerID(), 2, 0)).ErrorCode)
	s.ask("good", of(topic, 0))
	s.ask("no producers", of(plain, list{0, 1}))
	s.ask("a partition twice", of(topic, list{0, 0}))
	s.ask("nothing", with{})
	for name, at := range wrongPlaces {
		s.ask(name, of(at.topic, at.partition))
	}
}

func describeLogDirs(s *script) {
	of := func(topic string, partitions any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	s.ask("good", of(plain, list{0, 1}))
	s.ask("a partition twice", of(plain, list{0, 0}))
	s.ask("no partitions", of(plain, list{}))
	s.ask("nothing", with{"Topics": list{}})
	for name, at := range wrongPlaces {
		s.ask(name, of(at.topic, at.partition))
	}
	all := harness.Ask(s.Conn, s.version, &kmsg.DescribeLogDirsRequest{}).Dirs[0].Topics
	s.note("everything", slices.DeleteFunc(all, func(topic kmsg.DescribeLogDirsResponseDirTopic) bool {
		return !slices.Contains([]string{plain, followed, elsewhere}, topic.Topic)
	}))
}

func alterReplicaLogDirs(s *script) {
	own := harness.Ask(s.Conn, 4, &kmsg.DescribeLogDirsRequest{}).Dirs[0].Dir
	to := func(folder, topic string, partition any) with {
		return with{"Dirs": with{"Dir": folder, "Topics": with{"Topic": topic, "Partitions": list{partition}}}}
	}
	s.ask("where it is", to(own, plain, 0))
	s.ask("an unknown folder", to("/unknown", plain, 0))
	s.ask("a relative folder", to("data", plain, 0))
	s.ask("nothing", with{"Dirs": list{}})
	for name, at := range wrongPlaces {
		s.ask(name, to(own, at.topic, at.partition))
	}
}
