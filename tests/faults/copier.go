package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// Two copiers share a group, and copy each record of the input to two partitions of
// the output, exactly once. One follows KIP-890, and the other the protocol before it.
const (
	inputTopic   = "three"
	outputTopic  = "output"
	copyingGroup = "copying"

	oldCopier = "copier-old"
	newCopier = "copier-new"
)

// targets are the partitions that get a copy of the input record at an offset.
func targets(offset int64) []partition {
	count := int64(len(outputs))
	return []partition{outputs[offset%count], outputs[(offset+1)%count]}
}

// copier is one process that has a transactional id, or believes so.
type copier struct {
	*stage
	id       string
	session  *kgo.GroupTransactSession
	producer int64
	random   *rand.Rand
	input    kgo.Fetches // of its latest transaction
}

var errAbandoned = errors.New("the copier hangs in mid-transaction")

// copyAs is one process after another under an id. Each is replaced at its first
// error, or when it hangs. One that hung wakes up once its successor has the id.
func (s *stage) copyAs(ctx context.Context, id string, random *rand.Rand) {
	var leaving sync.WaitGroup
	defer leaving.Wait()
	var hung *copier
	for pause(ctx, pace()) {
		c, err := s.startCopier(ctx, id, random.Uint64())
		if zombie := hung; err == nil && zombie != nil {
			hung = nil
			leaving.Go(func() { zombie.goOnTrying(ctx) })
		}
		for err == nil && pause(ctx, pace()) {
			err = c.transact(ctx)
		}
		if errors.Is(err, errAbandoned) {
			hung = c
		} else {
			leaving.Go(c.session.Close)
		}
	}
	if hung != nil {
		hung.session.Close()
	}
}

// startCopier returns a copier to close, even with an error.
func (s *stage) startCopier(ctx context.Context, id string, seed uint64) (*copier, error) {
	options := []kgo.Opt{
		kgo.TransactionalID(id), kgo.TransactionTimeout(4 * suspicion), kgo.WithContext(ctx),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1),
		kgo.ProduceRequestTimeout(suspicion / 2), kgo.RequestTimeoutOverhead(suspicion),
		kgo.ConsumerGroup(copyingGroup), kgo.ConsumeTopics(inputTopic), kgo.Balancers(kgo.RangeBalancer()), kgo.FetchMaxWait(suspicion / 2),
		kgo.SessionTimeout(2 * suspicion), kgo.RebalanceTimeout(2 * suspicion), kgo.HeartbeatInterval(suspicion / 8),
	}
	if id == oldCopier {
		// In the older protocol an EndTxn that its sender gave up on may arrive late and
		// end the next transaction, on any Kafka. So this one waits, and does not send it twice.
		options = append(options, kgo.MaxVersions(kversion.V3_9_0()), kgo.RequestTimeoutOverhead(commitPatience))
	}
	session, err := kgo.NewGroupTransactSession(s.clientOptions(options...)...)
	if err != nil {
		panic(err) // the options are constants
	}
	c := &copier{stage: s, id: id, session: session, random: rand.New(rand.NewPCG(seed, 2))}
	ctx, cancel := context.WithTimeout(ctx, copierPatience())
	defer cancel()
	c.producer, _, err = session.Client().ProducerID(ctx)
	return c, err
}

// copierPatience outlasts a transaction's timeout, so that some copiers meet it.
func copierPatience() time.Duration { return 6 * suspicion }

// transact copies what one poll gives. It mostly commits, and sometimes aborts or hangs.
func (c *copier) transact(ctx context.Context) error {
	polling, cancel := context.WithTimeout(ctx, suspicion)
	defer cancel()
	c.input = c.session.PollFetches(polling)
	if c.input.NumRecords() == 0 {
		return nil
	}
	ctx, cancel = context.WithTimeout(ctx, copierPatience())
	defer cancel()
	if err := c.session.Begin(); err != nil {
		return err
	}
	t := c.begin(transaction{Copier: c.id, Producer: c.producer, Outcome: open}, c.input.Records())
	err := c.write(ctx, t.Copies)
	if err == nil && c.random.IntN(5) > 0 {
		return c.commitTransaction(ctx, t)
	}
	t.Outcome = aborted // nobody will ask for anything else, while the id is this copier's
	c.update(t)
	if err != nil {
		return err
	}
	if err := c.sendOffsets(ctx); err != nil {
		return err
	}
	if c.random.IntN(3) == 0 {
		return errAbandoned
	}
	_, err = c.session.End(ctx, kgo.TryAbort)
	return err
}

func (c *copier) write(ctx context.Context, copied []copied) (err error) {
	results := make(chan error, len(copied))
	for _, out := range copied {
		r := &kgo.Record{Topic: out.Partition.Topic, Partition: out.Partition.Index, Value: []byte(out.Value)}
		c.session.Produce(ctx, r, func(_ *kgo.Record, err error) { results <- err })
	}
	for range copied {
		select {
		case failure := <-results:
			err = errors.Join(err, failure)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// commitTransaction sends the offsets too. It aborts instead if the group has rebalanced.
func (c *copier) commitTransaction(ctx context.Context, t transaction) error {
	t.Outcome, t.CommitAsked = unknown, time.Now()
	c.update(t)
	isCommitted, err := c.session.End(ctx, kgo.TryCommit)
	if err != nil {
		return err
	}
	t.Outcome = aborted
	if isCommitted {
		t.Outcome = committed
	}
	c.update(t)
	return nil
}

// sendOffsets puts offsets in a transaction that will not commit, which franz-go by
// itself never does. If they took effect, output would be lost. A refusal does no harm.
func (c *copier) sendOffsets(ctx context.Context) error {
	client := c.session.Client()
	producer, epoch, err := client.ProducerID(ctx)
	if err != nil {
		return err
	}
	if c.id == oldCopier {
		add := &kmsg.AddOffsetsToTxnRequest{TransactionalID: c.id, ProducerID: producer, ProducerEpoch: epoch, Group: copyingGroup}
		if _, err := add.RequestWith(ctx, client); err != nil {
			return err
		}
	}
	request := &kmsg.TxnOffsetCommitRequest{TransactionalID: c.id, ProducerID: producer, ProducerEpoch: epoch, Group: copyingGroup}
	request.MemberID, request.Generation = client.GroupMetadata()
	c.input.EachTopic(func(fetched kgo.FetchTopic) {
		topic := kmsg.TxnOffsetCommitRequestTopic{Topic: fetched.Topic, TopicID: fetched.TopicID}
		for index, next := range client.UncommittedOffsets()[fetched.Topic] {
			topic.Partitions = append(topic.Partitions,
				kmsg.TxnOffsetCommitRequestTopicPartition{Partition: index, Offset: next.Offset, LeaderEpoch: next.Epoch})
		}
		request.Topics = append(request.Topics, topic)
	})
	_, err = request.RequestWith(ctx, client)
	return err
}

// goOnTrying is a zombie. It may try to commit what it had written, and then it
// writes, aborts and begins again, as an application does after an error.
func (c *copier) goOnTrying(ctx context.Context) {
	defer c.session.Close()
	ctx, cancel := context.WithTimeout(ctx, copierPatience())
	defer cancel()
	client := c.session.Client()
	try := func(input []*kgo.Record, act func(transaction) error) {
		t := c.begin(transaction{Copier: c.id, Producer: c.producer, Zombie: true, Outcome: aborted}, input)
		if act(t) == nil {
			t.Outcome = acknowledged
			c.update(t)
		}
	}
	if c.random.IntN(2) == 0 {
		try(nil, func(transaction) error { return client.EndTransaction(ctx, kgo.TryCommit) })
	}
	for range 3 {
		try(c.input.Records()[:1], func(t transaction) error { return c.write(ctx, t.Copies) })
		// A fenced producer fails at both, and then so does its next write.
		_ = client.EndTransaction(ctx, kgo.TryAbort)
		_ = client.BeginTransaction()
		pause(ctx, pace())
	}
}

// readCommitted is one reader of the output after another. Each starts from the
// beginning, and so asks today's leaders about every transaction that there has been.
func (s *stage) readCommitted(ctx context.Context, random *rand.Rand) {
	for n := 1; ctx.Err() == nil; n++ {
		client := s.client(kgo.ConsumeTopics(outputTopic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
			kgo.FetchMaxWait(suspicion/2), kgo.RequestTimeoutOverhead(suspicion), kgo.WithContext(ctx))
		life, end := context.WithTimeout(ctx, time.Duration(10+random.IntN(30))*time.Second)
		for pause(life, pace()/2) {
			client.PollFetches(life).EachPartition(func(fetched kgo.FetchTopicPartition) {
				if len(fetched.Records) > 0 {
					s.read(fmt.Sprint("reader-", n), partition{fetched.Topic, fetched.Partition}, plain(fetched.Records))
				}
			})
		}
		end()
		client.Close()
	}
}
