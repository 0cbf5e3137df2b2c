// Package transactional has the handlers of the APIs that only transactions use.
//
//	producer ── AddPartitionsToTxn, AddOffsetsToTxn, EndTxn ──▶ the transaction's coordinator
//	producer ── Produce, TxnOffsetCommit ─▶ a leader ── AddPartitionsToTxn ──▶ the coordinator
//	the coordinator ── WriteTxnMarkers ─▶ each leader
//
// The last two lines go from one broker to another, in the same protocol that clients use. If
// both ends are this broker, the handler is simply called.
//
// # Skip
//
// All of it. The rules are in package transactions.
//
//	handlers.go        what the handlers can reach, and sending to a broker
//	admission.go       asking the coordinator before a transaction's first write to a partition
//	add_partitions.go  AddPartitionsToTxn and AddOffsetsToTxn
//	end_txn.go         EndTxn
//	write_markers.go   WriteTxnMarkers
//	offset_commit.go   TxnOffsetCommit
//	describe.go        DescribeTransactions and ListTransactions
//
// # In Kafka
//
// KafkaApis and AddPartitionsToTxnManager. Lab 18.
package transactional
