package apis

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// initProducerID gives an idempotent producer the id under which it will number
// its batches. It gets a new one each time it starts, so idempotence covers the
// client's own retries and not an application that sends again after a restart.
func (h *Handlers) initProducerID(r *threads.Request, request *kmsg.InitProducerIDRequest) {
	reply := func(id int64, err error) {
		response := &kmsg.InitProducerIDResponse{ProducerID: id}
		if err != nil {
			response.ErrorCode, response.ProducerID, response.ProducerEpoch = wire.Code(err), -1, -1
		}
		r.Reply(response)
	}
	switch {
	case request.TransactionalID != nil && *request.TransactionalID != "":
		reply(-1, kerr.UnsupportedVersion)
	case request.TransactionalID != nil || (request.ProducerID == -1) != (request.ProducerEpoch == -1):
		reply(-1, kerr.InvalidRequest)
	default:
		h.nextProducerID(reply)
	}
}

// producerIDs is what is left of the block that the controller last gave us.
type producerIDs struct {
	mu        sync.Mutex
	next, end int64
}

func (h *Handlers) nextProducerID(done func(int64, error)) {
	if id, left := h.producerIDs.take(nil); left {
		done(id, nil)
		return
	}
	self := h.Image().Brokers[h.Config.NodeID]
	request := &kmsg.AllocateProducerIDsRequest{BrokerID: self.ID, BrokerEpoch: self.Epoch}
	h.Forwarder.Channel.Send(request, shortestForward, func(_ context.Context, response kmsg.Response, err error) {
		block, _ := response.(*kmsg.AllocateProducerIDsResponse)
		if id, left := h.producerIDs.take(block); err == nil && left {
			done(id, nil)
		} else {
			done(-1, kerr.CoordinatorLoadInProgress) // which clients retry
		}
	})
}

// take uses up one id, from the new block if ours has none left.
func (p *producerIDs) take(block *kmsg.AllocateProducerIDsResponse) (id int64, left bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == p.end && block != nil && block.ErrorCode == 0 {
		p.next, p.end = block.ProducerIDStart, block.ProducerIDStart+int64(block.ProducerIDLen)
	}
	if p.next == p.end {
		return -1, false
	}
	p.next++
	return p.next - 1, true
}
