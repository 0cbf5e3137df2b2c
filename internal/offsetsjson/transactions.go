package offsetsjson

import "glassbroker/broker/transactions"

// TransactionKind is the number of the only kind of record in __transaction_state.
const TransactionKind = 0

// DecodeTransaction is the Decoder for __transaction_state.
func DecodeTransaction(key, value []byte) (Record, error) {
	id, state, err := transactions.Decode(key, value)
	if err != nil {
		return Record{}, err
	}
	record := Record{Kind: TransactionKind, Key: encode(map[string]string{"transactionalId": id})}
	if state == nil {
		return record, nil
	}
	printed := transaction{
		ProducerID:         state.ProducerID,
		PreviousProducerID: only(state.PreviousProducerID != -1, state.PreviousProducerID),
		NextProducerID:     only(state.NextProducerID != -1, state.NextProducerID),
		ProducerEpoch:      state.ProducerEpoch,
		NextProducerEpoch:  only(state.NextProducerEpoch != -1, state.NextProducerEpoch),
		Timeout:            state.TimeoutMillis,
		Status:             transactions.State(state.State).String(),
		UpdatedAt:          state.LastUpdateTimestamp,
		StartedAt:          state.StartTimestamp,
		ClientVersion:      state.ClientTransactionVersion,
	}
	if state.Topics != nil {
		printed.Partitions = []transactionTopic{}
	}
	for _, topic := range state.Topics {
		printed.Partitions = append(printed.Partitions, transactionTopic{topic.Topic, append([]int32{}, topic.Partitions...)})
	}
	record.Version, record.Value = state.Version, encode(printed)
	return record, nil
}

// transaction leaves out a tagged field that has its default.
type transaction struct {
	ProducerID         int64              `json:"producerId"`
	PreviousProducerID *int64             `json:"previousProducerId,omitempty"`
	NextProducerID     *int64             `json:"nextProducerId,omitempty"`
	ProducerEpoch      int16              `json:"producerEpoch"`
	NextProducerEpoch  *int16             `json:"nextProducerEpoch,omitempty"`
	Timeout            int32              `json:"transactionTimeoutMs"`
	Status             string             `json:"transactionStatus"`
	Partitions         []transactionTopic `json:"transactionPartitions"`
	UpdatedAt          int64              `json:"transactionLastUpdateTimestampMs"`
	StartedAt          int64              `json:"transactionStartTimestampMs"`
	ClientVersion      int16              `json:"clientTransactionVersion,omitempty"`
}

type transactionTopic struct {
	Topic      string  `json:"topic"`
	Partitions []int32 `json:"partitionIds"`
}
