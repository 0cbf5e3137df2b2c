// Package fields reads and fills in the fields that many requests and responses have.
//
// Produce, Fetch and OffsetCommit each give a topic by name in their older versions and by
// id in their newer ones. TopicName gives the name in either case.
//
// # Invariants
//
//   - Nothing here keeps any state.
//
// # Skip
//
// All of it.
//
//	fields.go      names, times, racks and resources
//	repeats.go     a request that names one thing many times
//	cluster.go     the part of DescribeCluster that brokers and voters share
//	acls.go        the same for DescribeAcls
//	quotas.go      whom a quota is for
//
// # In Kafka
//
// The helpers of KafkaApis.
package fields
