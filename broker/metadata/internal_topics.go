package metadata

import "bytes"

// TransactionStateTopic is where transaction coordinators keep their state.
const TransactionStateTopic = "__transaction_state"

// Before there were transactions, a user could have a topic of that name. It stays theirs,
// and the coordinators use this one. What tells ours from a user's is how its id begins,
// since that is the one thing about a topic that nobody can alter.
const spareTransactionStateTopic = "__glassbroker_transaction_state"

var transactionStateMark = []byte("txnstate")

// TransactionsTopic names the topic that the coordinators use, or will once it is made.
func (i *Image) TransactionsTopic() string {
	topic := i.Topics[TransactionStateTopic]
	if topic != nil && bytes.HasPrefix(topic.ID[:], transactionStateMark) {
		return TransactionStateTopic
	}
	if topic != nil || i.Topics[spareTransactionStateTopic] != nil {
		return spareTransactionStateTopic
	}
	return TransactionStateTopic
}

// IDFor returns the id that a new topic gets, given a random one.
func (i *Image) IDFor(name string, random UUID) UUID {
	if name == i.TransactionsTopic() {
		copy(random[:], transactionStateMark)
	}
	return random
}

// IsInternal reports whether a topic belongs to the coordinators, so that no client may write to it.
func (i *Image) IsInternal(name string) bool {
	return name == OffsetsTopic || name == i.TransactionsTopic()
}
