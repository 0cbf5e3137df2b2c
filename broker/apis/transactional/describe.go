package transactional

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
	"glassbroker/broker/wire"
)

// DescribeTransactions shows the state of some ids that this broker coordinates (KIP-664).
func (h *Handlers) DescribeTransactions(r *threads.Request, request *kmsg.DescribeTransactionsRequest) {
	response := &kmsg.DescribeTransactionsResponse{}
	for _, id := range fields.Distinct(request.TransactionalIDs) {
		var t transactions.Description
		err := r.Session.Authorize(security.Describe, security.TransactionalID(id))
		if err == nil {
			t, err = h.Coordinator.Describe(id)
		}
		state := kmsg.DescribeTransactionsResponseTransactionState{TransactionalID: id, ErrorCode: wire.Code(err)}
		if err == nil {
			state.State = t.State.String()
			state.TimeoutMillis = int32(t.Timeout.Milliseconds())
			state.StartTimestamp = t.StartedAt
			state.ProducerID = t.Producer.ID
			state.ProducerEpoch = t.Producer.Epoch
		}
		for _, topic := range t.Topics {
			if !r.Session.May(security.Describe, security.Topic(topic.Topic)) {
				continue
			}
			state.Topics = append(state.Topics,
				kmsg.DescribeTransactionsResponseTransactionStateTopic{Topic: topic.Topic, Partitions: topic.Partitions})
		}
		response.TransactionStates = append(response.TransactionStates, state)
	}
	r.Reply(response)
}

// ListTransactions lists the ids that this broker coordinates. Version 1 filters by age, and 2 by a pattern.
func (h *Handlers) ListTransactions(r *threads.Request, request *kmsg.ListTransactionsRequest) {
	response := &kmsg.ListTransactionsResponse{}
	wanted, err := newFilter(request)
	var all []transactions.Description
	if err == nil {
		all, err = h.Coordinator.List()
	}
	if err != nil {
		response.ErrorCode = wire.Code(err)
		r.Reply(response)
		return
	}
	for _, state := range fields.Distinct(request.StateFilters) {
		if !slices.Contains(transactions.StateNames, state) {
			response.UnknownStateFilters = append(response.UnknownStateFilters, state)
		}
	}
	slices.SortFunc(all, func(a, b transactions.Description) int { return strings.Compare(a.ID, b.ID) })
	for _, t := range all {
		if wanted(t) && r.Session.May(security.Describe, security.TransactionalID(t.ID)) {
			response.TransactionStates = append(response.TransactionStates, kmsg.ListTransactionsResponseTransactionState{
				TransactionalID: t.ID, ProducerID: t.Producer.ID, TransactionState: t.State.String(),
			})
		}
	}
	r.Reply(response)
}

// A pattern is matched against every id, at a cost that grows with its length.
const longestPattern = 1000

func newFilter(request *kmsg.ListTransactionsRequest) (wanted func(transactions.Description) bool, err error) {
	written := fields.Text(request.TransactionalIDPattern)
	if len(written) > longestPattern {
		return nil, kerr.InvalidRegularExpression
	}
	pattern, err := regexp.Compile(written)
	if err != nil {
		return nil, kerr.InvalidRegularExpression
	}
	pattern.Longest()
	states := setOf(request.StateFilters)
	producers := setOf(request.ProducerIDFilters)
	now := time.Now().UnixMilli()
	return func(t transactions.Description) bool {
		return (len(states) == 0 || states[t.State.String()]) &&
			(len(producers) == 0 || producers[t.Producer.ID]) &&
			(request.DurationFilterMillis < 0 || now-t.StartedAt > request.DurationFilterMillis) &&
			(written == "" || pattern.FindString(t.ID) == t.ID)
	}, nil
}

func setOf[T comparable](items []T) map[T]bool {
	set := map[T]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}
