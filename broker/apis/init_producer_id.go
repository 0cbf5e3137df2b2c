package apis

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/apis/transactional"
	"glassbroker/broker/records"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
)

// initProducerID gives an idempotent producer the id under which it will number
// its batches. It gets a new one each time it starts, so idempotence covers the
// client's own retries and not an application that sends again after a restart.
//
// A producer with a transactional id asks that id's coordinator, and keeps its producer id.
// Version 3 lets a running producer ask for a new epoch, and 4 adds PRODUCER_FENCED.
func (h *Handlers) initProducerID(r *threads.Request, request *kmsg.InitProducerIDRequest) {
	reply := func(producer records.Producer, err error) {
		if err != nil {
			producer = transactions.NoProducer
		}
		code := transactional.FencedCode(err, request.Version >= 4)
		r.Reply(&kmsg.InitProducerIDResponse{ErrorCode: code, ProducerID: producer.ID, ProducerEpoch: producer.Epoch})
	}
	current := records.Producer{ID: request.ProducerID, Epoch: request.ProducerEpoch}
	refused := mayInitProducer(r.Session, request)
	switch {
	case refused != nil:
		reply(current, refused)
	case (current.ID == -1) != (current.Epoch == -1):
		reply(current, kerr.InvalidRequest)
	case request.TransactionalID != nil:
		init := transactions.InitRequest{Timeout: fields.Milliseconds(request.TransactionTimeoutMillis), Current: current}
		h.Transactions.Coordinator.InitProducer(*request.TransactionalID, init, reply)
	default:
		h.nextProducerID(func(id int64, err error) { reply(records.Producer{ID: id}, err) })
	}
}

func mayInitProducer(s *security.Session, request *kmsg.InitProducerIDRequest) error {
	switch {
	case request.TransactionalID != nil:
		return s.Authorize(security.Write, security.TransactionalID(*request.TransactionalID))
	case s.MayWriteSomeTopic():
		return nil
	}
	return s.Authorize(security.IdempotentWrite, security.Cluster)
}

// TakeProducerID is for a coordinator, which cannot wait. If no id is left, it sends
// for more, and returns an error on which the client asks again.
func (h *Handlers) TakeProducerID() (int64, error) {
	id, left := h.producerIDs.take()
	if left {
		return id, nil
	}
	if h.producerIDs.refilling.CompareAndSwap(false, true) {
		h.allocateProducerIDs(func(block *kmsg.AllocateProducerIDsResponse) {
			h.producerIDs.refill(block)
			h.producerIDs.refilling.Store(false)
		})
	}
	return -1, kerr.CoordinatorLoadInProgress
}

// producerIDs is what is left of the block that the controller last gave us.
type producerIDs struct {
	mu        sync.Mutex
	next, end int64
	refilling atomic.Bool
}

func (h *Handlers) nextProducerID(done func(int64, error)) {
	id, left := h.producerIDs.take()
	if left {
		done(id, nil)
		return
	}
	h.allocateProducerIDs(func(block *kmsg.AllocateProducerIDsResponse) {
		h.producerIDs.refill(block)
		id, left := h.producerIDs.take()
		if !left {
			done(-1, kerr.CoordinatorLoadInProgress) // which clients retry
			return
		}
		done(id, nil)
	})
}

// allocateProducerIDs calls done with the controller's response, or with nil.
func (h *Handlers) allocateProducerIDs(done func(*kmsg.AllocateProducerIDsResponse)) {
	self := h.Image().Brokers[h.Config.NodeID]
	request := &kmsg.AllocateProducerIDsRequest{BrokerID: self.ID, BrokerEpoch: self.Epoch}
	h.Forwarder.Channel.Send(request, shortestForward, func(_ context.Context, response kmsg.Response, _ error) {
		block, _ := response.(*kmsg.AllocateProducerIDsResponse)
		done(block)
	})
}

// refill takes the new block if ours has no id left.
func (p *producerIDs) refill(block *kmsg.AllocateProducerIDsResponse) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == p.end && block != nil && block.ErrorCode == 0 {
		p.next = block.ProducerIDStart
		p.end = block.ProducerIDStart + int64(block.ProducerIDLen)
	}
}

// take uses up one id.
func (p *producerIDs) take() (id int64, left bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == p.end {
		return -1, false
	}
	p.next++
	return p.next - 1, true
}
