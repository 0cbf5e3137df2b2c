// Package metadata is what every node knows about the cluster: which brokers
// exist, which topics, and who leads each partition. All of it at one moment is an image.
//
// Only the controller changes it, by committing records to a store. Every
// broker then applies the same records in the same order, and so arrives at the
// same image, a little later.
//
//	controller ──Commit──▶ Store        records: "broker 3 is fenced",
//	    │                                        "orders-0 is led by 2"
//	    └──Update──▶ broker: Image v7 ──Apply──▶ Image v8
//
// Broker 3 leads orders-0 and freezes. The controller commits those two records, which
// make version 8. When 3 wakes it still has version 7, and takes itself for the leader.
// Epochs are how that is found out. Each is a number that only grows, so whoever gets a
// request can tell that its sender is behind:
//
//	broker epoch      grows when a broker process registers
//	leader epoch      grows when a partition gets another leader or none, or is moved off a broker
//	partition epoch   grows with any change to a partition, such as to its ISR
//
// # Invariants
//
//   - An image is never modified, so nothing here has an owner or a lock.
//   - A broker's image may be old, but it never goes back and is never half changed.
//
// # Read
//
//	image.go    the cluster, a broker and a partition
//	records.go  the facts, and applying them
//	store.go    what the controller needs from Raft or ZooKeeper
//
// # Skip
//
//	snapshot.go         an image as records, and back
//	unregistered.go     brokers that an operator has removed
//	update.go           how a broker catches up
//	queries.go          looking things up in an image
//	reassignment.go     questions about a partition that is moving
//	resources.go        the things that have settings
//	log_report.go       what a broker says about itself and its logs
//	ids.go              the names of things
//	format.go           the version of what is stored
//	internal_topics.go  which topics belong to the coordinators
//	access.go           ACLs and SCRAM users
//
// # In Kafka
//
// MetadataImage, MetadataDelta, PartitionRegistration and the *Record messages. Lab 11.
//
// Left out: feature levels. Records are JSON, which is easy to read and several
// times the size of Kafka's.
//
// The designs behind its rules: [KIP-966].
//
// [KIP-966]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-966%3A+Eligible+Leader+Replicas
package metadata
