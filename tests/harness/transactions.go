package harness

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

const transactionalFlag = 1 << 4

// Transactor is a transactional producer that sends raw requests. Its Conn leads to its coordinator.
type Transactor struct {
	*Conn
	Coordinator   int32
	ID            string
	ProducerID    int64
	Epoch         int16
	TimeoutMillis int32
	// NewProtocol chooses KIP-890's requests: a write adds its partition, and each end bumps the epoch.
	NewProtocol bool

	sequences map[string]int32 // of partition 0, by topic
}

// Transactor returns a producer that has called initTransactions.
func (c *Conn) Transactor(id string, newProtocol bool) *Transactor {
	c.T.Helper()
	p := &Transactor{ID: id, TimeoutMillis: 10 * 60 * 1000, NewProtocol: newProtocol}
	p.FindCoordinator(c)
	p.Init()
	return p
}

// FindCoordinator asks a broker until the coordinator that it names is serving.
func (p *Transactor) FindCoordinator(ask *Conn) {
	Wait(ask.T, func() error {
		found := Ask(ask, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: p.ID, CoordinatorType: 1})
		if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
			return err
		}
		p.Conn = Dial(ask.T, metadata.Endpoint{Host: found.Host, Port: found.Port}.Address())
		p.Coordinator = found.NodeID
		err := kerr.ErrorForCode(p.Describe().ErrorCode)
		if err == nil || errors.Is(err, kerr.TransactionalIDNotFound) {
			return nil
		}
		return errors.Join(err, p.Close())
	})
}

// Settled repeats a request for as long as a client would, and returns the first code that is final.
func (p *Transactor) Settled(ask func() int16) (code int16) {
	p.T.Helper()
	Wait(p.T, func() error {
		code = ask()
		switch code {
		case kerr.ConcurrentTransactions.Code, kerr.CoordinatorLoadInProgress.Code, kerr.NotEnoughReplicas.Code, kerr.CoordinatorNotAvailable.Code:
			return kerr.ErrorForCode(code)
		}
		return nil
	})
	return code
}

// Init starts as a new process would.
func (p *Transactor) Init() {
	p.T.Helper()
	OK(p.T, p.InitAs(-1, -1))
}

// InitAs sends InitProducerId, and takes on what a success returns.
func (p *Transactor) InitAs(producerID int64, epoch int16) int16 {
	p.T.Helper()
	return p.Settled(func() int16 {
		response := Ask(p.Conn, 4, &kmsg.InitProducerIDRequest{
			TransactionalID: &p.ID, TransactionTimeoutMillis: p.TimeoutMillis, ProducerID: producerID, ProducerEpoch: epoch,
		})
		if response.ErrorCode == 0 {
			p.become(response.ProducerID, response.ProducerEpoch)
		}
		return response.ErrorCode
	})
}

func (p *Transactor) become(producerID int64, epoch int16) {
	p.ProducerID = producerID
	p.Epoch = epoch
	p.sequences = map[string]int32{}
}

// Add adds partition 0 of a topic, as a producer of the older protocol does.
func (p *Transactor) Add(topic string) int16 {
	p.T.Helper()
	return p.Settled(func() int16 {
		return Ask(p.Conn, 3, &kmsg.AddPartitionsToTxnRequest{
			TransactionalID: p.ID, ProducerID: p.ProducerID, ProducerEpoch: p.Epoch,
			Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{0}}},
		}).Topics[0].Partitions[0].ErrorCode
	})
}

// ProduceRequest returns the next batch for partition 0 of a topic.
func (p *Transactor) ProduceRequest(topic string, batch Batch) *kmsg.ProduceRequest {
	batch = batch.From(p.ProducerID, p.Epoch, p.sequences[topic])
	batch.Attributes |= transactionalFlag
	request := Produce(topic, 0, batch.Bytes())
	request.TransactionID = &p.ID
	return request
}

// Send sends a batch to a leader without adding its partition first, and returns the error code.
func (p *Transactor) Send(leader *Conn, topic string, batch Batch) int16 {
	p.T.Helper()
	version := int16(11)
	if p.NewProtocol {
		version = 12
	}
	code := p.Settled(func() int16 {
		return Ask(leader, version, p.ProduceRequest(topic, batch)).Topics[0].Partitions[0].ErrorCode
	})
	if code == 0 {
		p.sequences[topic] += batch.NumRecords
	}
	return code
}

// Write writes a batch inside the transaction, by either protocol.
func (p *Transactor) Write(leader *Conn, topic string, batch Batch) {
	p.T.Helper()
	if !p.NewProtocol {
		OK(p.T, p.Add(topic))
	}
	OK(p.T, p.Send(leader, topic, batch))
}

// End sends EndTxn, and takes on the epoch that a success returns.
func (p *Transactor) End(commit bool) int16 {
	p.T.Helper()
	version := int16(3)
	if p.NewProtocol {
		version = 5
	}
	return p.Settled(func() int16 {
		response := Ask(p.Conn, version, &kmsg.EndTxnRequest{
			TransactionalID: p.ID, ProducerID: p.ProducerID, ProducerEpoch: p.Epoch, Commit: commit,
		})
		if response.ErrorCode == 0 && p.NewProtocol {
			p.become(response.ProducerID, response.ProducerEpoch)
		}
		return response.ErrorCode
	})
}

// Finish ends the transaction, and waits until its markers are written.
func (p *Transactor) Finish(commit bool) {
	p.T.Helper()
	OK(p.T, p.End(commit))
	p.AwaitState(map[bool]string{true: "CompleteCommit", false: "CompleteAbort"}[commit])
}

// CommitOffset puts a member's commit for partition 0 in the transaction, and returns the error code.
func (p *Transactor) CommitOffset(m *Member, offset int64) int16 {
	p.T.Helper()
	version := int16(5)
	if !p.NewProtocol {
		version = 4
		OK(p.T, p.Settled(func() int16 {
			return Ask(p.Conn, 3, &kmsg.AddOffsetsToTxnRequest{
				TransactionalID: p.ID, ProducerID: p.ProducerID, ProducerEpoch: p.Epoch, Group: m.Group,
			}).ErrorCode
		}))
	}
	request := &kmsg.TxnOffsetCommitRequest{
		TransactionalID: p.ID, ProducerID: p.ProducerID, ProducerEpoch: p.Epoch, Group: m.Group, MemberID: m.ID, Generation: m.Generation,
		Topics: []kmsg.TxnOffsetCommitRequestTopic{{
			Topic: m.Subscribed, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: offset, LeaderEpoch: -1}},
		}},
	}
	return p.Settled(func() int16 { return Ask(m.Conn, version, request).Topics[0].Partitions[0].ErrorCode })
}

// Describe asks the coordinator about the id.
func (p *Transactor) Describe() kmsg.DescribeTransactionsResponseTransactionState {
	return Ask(p.Conn, 0, &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{p.ID}}).TransactionStates[0]
}

// AwaitState waits until the id is in a state, such as CompleteAbort.
func (p *Transactor) AwaitState(state string) {
	p.T.Helper()
	WaitFor(p.T, "the state of "+p.ID, state, func() string { return p.Describe().State })
}

// FetchCommitted reads partition 0 once, as a read_committed consumer.
func (c *Conn) FetchCommitted(topic string, offset int64) kmsg.FetchResponseTopicPartition {
	c.T.Helper()
	request := Fetch(topic, 0, offset)
	request.IsolationLevel = 1
	return Ask(c, FetchVersion, request).Topics[0].Partitions[0]
}

// ReadCommitted returns the values that a read_committed consumer gets from partition 0, from an offset on.
func (c *Conn) ReadCommitted(topic string, offset int64) (values []string) {
	c.T.Helper()
	for {
		fetched := c.FetchCommitted(topic, offset)
		OK(c.T, fetched.ErrorCode)
		options := kgo.ProcessFetchPartitionOpts{Offset: offset, Topic: topic, IsolationLevel: kgo.ReadCommitted()}
		decoded, next := kgo.ProcessFetchPartition(options, &fetched, kgo.DefaultDecompressor(), nil)
		if next == offset {
			return values
		}
		values = append(values, Values(decoded.Records)...)
		offset = next
	}
}
