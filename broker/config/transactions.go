package config

// TransactionLogReplicas is the replication factor for a __transaction_state that is made now.
//
// Kafka's default is 3, so a lone broker has no transactions until two more settings are
// found. Here, unless it is set, it is 3 or as many as the cluster has, but never fewer
// than __consumer_offsets asks for: that says how many brokers are meant to come.
func (b *Broker) TransactionLogReplicas(brokers int) int16 {
	if _, isSet := b.static["transaction.state.log.replication.factor"]; isSet {
		return b.TransactionLogReplicationFactor
	}
	return int16(min(int(b.TransactionLogReplicationFactor), max(brokers, int(b.OffsetsTopicReplicationFactor))))
}
