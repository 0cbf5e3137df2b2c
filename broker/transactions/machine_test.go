package transactions

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

const id = "payments"

var debits = metadata.TopicPartition{Topic: "debits"}

// stage plays the runtime for one machine. A write is in the log at once, and replicated when the test says so.
type stage struct {
	*machine
	t          *testing.T
	now        time.Time
	log        []records.Record
	inFlight   []coordinator.Write
	deliveries []*delivery
	lastID     int64
}

func newStage(t *testing.T) *stage {
	s := &stage{t: t, now: time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)}
	s.failOver()
	return s
}

// failOver gives the log to a new coordinator.
func (s *stage) failOver() {
	shared := &common{
		config: &config.Broker{
			TransactionTimeoutCheckInterval: 10 * time.Second, TransactionalIDExpiration: time.Hour, TransactionalIDCheckInterval: time.Minute,
		},
		newProducerID: func() (int64, error) { s.lastID++; return s.lastID, nil },
		deliver:       func(d *delivery) { s.deliveries = append(s.deliveries, d) },
	}
	s.machine = shared.newMachine(coordinator.Leadership{LeaderEpoch: int32(len(s.log))}, &coordinator.Outbox{})
	s.inFlight, s.deliveries = nil, nil
	for _, record := range s.log {
		require.NoError(s.t, s.Replay(logs.Entry{Record: record}))
	}
	s.Loaded(s.now, 0)
}

func (s *stage) drain() {
	out := *s.out
	*s.out = coordinator.Outbox{}
	for _, write := range out.Writes {
		s.log = append(s.log, write.Records...)
		s.inFlight = append(s.inFlight, write)
	}
	for _, reply := range out.Replies {
		reply()
	}
}

func (s *stage) finishWrites(err error) {
	s.drain()
	writes := s.inFlight
	s.inFlight = nil
	for _, write := range writes {
		write.Then(s.now, err)
	}
	s.drain()
}

func (s *stage) pass(d time.Duration) {
	s.now = s.now.Add(d)
	s.Tick(s.now, id)
	s.finishWrites(nil)
}

// ask runs a rule, replicates what it wrote, and returns its answer.
func (s *stage) ask(rule func(respond func(records.Producer, error)) error) (producer records.Producer, err error) {
	if refusal := rule(func(p records.Producer, e error) { producer, err = p, e }); refusal != nil {
		return NoProducer, refusal
	}
	s.finishWrites(nil)
	return producer, err
}

func (s *stage) init(current records.Producer) (records.Producer, error) {
	return s.ask(func(respond func(records.Producer, error)) error {
		return s.initProducer(s.now, id, InitRequest{Timeout: time.Minute, Current: current}, respond)
	})
}

func (s *stage) add(producer records.Producer) error {
	_, err := s.ask(func(respond func(records.Producer, error)) error {
		request := AddRequest{Producer: producer, Partitions: []metadata.TopicPartition{debits}, NewEpoch: true}
		return s.ids[id].addPartitions(s.now, request, func(err error) { respond(producer, err) })
	})
	return err
}

func (s *stage) commit(producer records.Producer) (records.Producer, error) {
	return s.ask(func(respond func(records.Producer, error)) error {
		return s.ids[id].end(s.now, EndRequest{Producer: producer, Commit: true, NewEpoch: true}, respond)
	})
}

// begin returns the producer of an open transaction, which has the epoch given.
func (s *stage) begin(epoch int16) records.Producer {
	_, err := s.init(NoProducer)
	require.NoError(s.t, err)
	s.ids[id].producer.Epoch = epoch
	require.NoError(s.t, s.add(s.ids[id].producer))
	return s.ids[id].producer
}

func (s *stage) writeMarkers() records.Marker {
	require.Len(s.t, s.deliveries, 1)
	d := s.deliveries[0]
	s.deliveries = nil
	require.Equal(s.t, []metadata.TopicPartition{debits}, d.left)
	d.transaction.complete(s.now)
	s.finishWrites(nil)
	return d.marker
}

func TestNoMarkerIsSentUntilTheDecisionIsReplicated(t *testing.T) {
	s := newStage(t)
	producer := s.begin(0)
	var answer error
	require.NoError(t, s.ids[id].end(s.now, EndRequest{Producer: producer, Commit: true}, func(_ records.Producer, err error) { answer = err }))
	s.finishWrites(kerr.CoordinatorNotAvailable)
	assert.ErrorIs(t, answer, kerr.CoordinatorNotAvailable)
	assert.Empty(t, s.deliveries)
	assert.Equal(t, Ongoing, s.ids[id].shown.State)
	_, err := s.init(NoProducer)
	assert.ErrorIs(t, err, kerr.ConcurrentTransactions, "the decision may be in the log, so nobody may abort")

	s.pass(retryWriteAfter)
	assert.True(t, s.writeMarkers().Commit)
	_, err = s.commit(NoProducer)
	assert.ErrorIs(t, err, kerr.InvalidProducerIDMapping, "that end bumped no epoch, so this repeats nothing")
}

func TestTheNextCoordinatorFinishesACommit(t *testing.T) {
	s := newStage(t)
	producer := s.begin(0)
	next, err := s.commit(producer)
	require.NoError(t, err)
	deposed := s.deliveries[0].marker

	s.failOver()
	s.drain()
	assert.Empty(t, s.deliveries, "what it has read may be on this broker alone")
	s.pass(0)
	assert.ErrorIs(t, s.add(next), kerr.ConcurrentTransactions)
	marker := s.writeMarkers()
	assert.True(t, marker.Commit)
	assert.Equal(t, next, marker.Producer)
	assert.Greater(t, marker.CoordinatorEpoch, deposed.CoordinatorEpoch)

	s.failOver()
	again, err := s.commit(producer)
	require.NoError(t, err, "the first answer may have been lost")
	assert.Equal(t, next, again)
}

func TestATimeoutCountsFromTheStartAcrossAFailover(t *testing.T) {
	s := newStage(t)
	producer := s.begin(0)
	s.pass(50 * time.Second)
	s.failOver()
	s.pass(0)
	s.pass(9 * time.Second)
	require.NoError(t, s.ids[id].verify(producer, debits))
	s.pass(11 * time.Second)
	marker := s.writeMarkers()
	assert.False(t, marker.Commit)
	assert.Equal(t, producer.Epoch+1, marker.Producer.Epoch)
}

func TestAProducerWhoseEpochsRunOutGetsANewID(t *testing.T) {
	s := newStage(t)
	producer := s.begin(lastEpoch)
	next, err := s.commit(producer)
	require.NoError(t, err)
	assert.Equal(t, records.Producer{ID: producer.ID + 1}, next)
	s.failOver()
	s.pass(0)
	assert.ErrorIs(t, s.add(next), kerr.ConcurrentTransactions)
	assert.Equal(t, records.Producer{ID: producer.ID, Epoch: lastEpoch + 1}, s.writeMarkers().Producer)
	s.failOver()
	again, err := s.commit(producer)
	require.NoError(t, err)
	assert.Equal(t, next, again)
	assert.NoError(t, s.add(next))
}

func TestTheEpochThatFencesTheLastIsGivenToNobody(t *testing.T) {
	s := newStage(t)
	zombie := s.begin(lastEpoch)
	_, err := s.init(NoProducer)
	require.ErrorIs(t, err, kerr.ConcurrentTransactions)
	assert.ErrorIs(t, s.add(s.writeMarkers().Producer), kerr.ProducerFenced)
	successor, err := s.init(NoProducer)
	require.NoError(t, err)
	assert.Equal(t, records.Producer{ID: zombie.ID + 1}, successor)
	_, err = s.init(zombie)
	assert.ErrorIs(t, err, kerr.ProducerFenced)
}

func TestAZombieCannotAbortItsSuccessor(t *testing.T) {
	s := newStage(t)
	successor := s.begin(5)
	_, err := s.init(records.Producer{ID: successor.ID, Epoch: 3})
	assert.ErrorIs(t, err, kerr.ProducerFenced)
	assert.Equal(t, Ongoing, s.ids[id].state)
}

func TestAnUnusedIDIsForgotten(t *testing.T) {
	s := newStage(t)
	first, err := s.init(NoProducer)
	require.NoError(t, err)
	s.pass(59 * time.Minute)
	require.Len(t, s.Keys(), 1)
	s.pass(2 * time.Minute)
	assert.Zero(t, s.idCount.Load())
	s.failOver()
	assert.Empty(t, s.Keys())
	second, err := s.init(first)
	require.NoError(t, err)
	assert.NotEqual(t, first.ID, second.ID)
}

func TestIDsAndPartitionsHaveLimits(t *testing.T) {
	s := newStage(t)
	s.idCount.Store(maxIDs)
	_, err := s.init(NoProducer)
	assert.ErrorIs(t, err, kerr.PolicyViolation)
	assert.ErrorIs(t, checkSize(make([]metadata.TopicPartition, maxPartitionBytes/4)), kerr.PolicyViolation)
}

func TestARecordOfALaterVersionIsNotGuessedAt(t *testing.T) {
	s := newStage(t)
	s.begin(0)
	record := s.log[0]
	record.Value[1] = valueVersion + 1
	assert.ErrorContains(t, s.Replay(logs.Entry{Record: record}), "version 1 or lower")
}
