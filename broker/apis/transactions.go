package apis

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/transactional"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
)

func transactionsTable(h *transactional.Handlers) []API {
	return []API{
		row(0, 5, h.AddPartitionsToTxn),
		row(0, 4, h.AddOffsetsToTxn),
		row(0, 5, h.EndTxn),
		row(1, 2, h.WriteTxnMarkers),
		row(0, 6, h.TxnOffsetCommit),
		row(0, 0, h.DescribeTransactions),
		row(0, 2, h.ListTransactions),
	}
}

// handleInTransaction takes a Produce that names a transaction, and leaves every other request to the table.
// It is Handlers.produce with one more step, in which the request may park until the coordinator has answered.
func (h *Handlers) handleInTransaction(r *threads.Request, anyRequest kmsg.Request) (handled bool) {
	request, isProduce := anyRequest.(*kmsg.ProduceRequest)
	if !isProduce || request.TransactionID == nil {
		return false
	}
	produce := decodeProduce(r, h.Image(), request)
	h.Transactions.Admit(request, produce, func() { h.appendAndRespond(r, request, produce) })
	return true
}

// transactionCoordinatorOf is coordinatorOf for a transactional id.
func (h *Handlers) transactionCoordinatorOf(image *metadata.Image, id string) (metadata.Broker, error) {
	if image.Topics[image.TransactionsTopic()] == nil {
		h.requestTopic(image.TransactionsTopic())
		return metadata.Broker{}, kerr.CoordinatorNotAvailable
	}
	leader := transactions.CoordinatorOf(image, id)
	if !image.Alive(leader) {
		return metadata.Broker{}, kerr.CoordinatorNotAvailable
	}
	return image.Brokers[leader], nil
}
