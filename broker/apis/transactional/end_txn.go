package transactional

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
)

// EndTxn commits or aborts. Version 2 adds PRODUCER_FENCED, and 5 is KIP-890's: it
// responds with the producer id and the epoch for the next transaction.
func (h *Handlers) EndTxn(r *threads.Request, request *kmsg.EndTxnRequest) {
	end := transactions.EndRequest{
		Producer: records.Producer{ID: request.ProducerID, Epoch: request.ProducerEpoch},
		Commit:   request.Commit, NewEpoch: request.Version >= 5,
	}
	h.Coordinator.End(request.TransactionalID, end, func(next records.Producer, err error) {
		if err != nil {
			next = transactions.NoProducer
		}
		r.Reply(&kmsg.EndTxnResponse{ErrorCode: FencedCode(err, request.Version >= 2), ProducerID: next.ID, ProducerEpoch: next.Epoch})
	})
}
