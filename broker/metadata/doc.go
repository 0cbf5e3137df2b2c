// Package metadata is what every node knows about the cluster: which brokers
// exist, which topics, and who leads each partition.
//
// Only the controller changes it, by committing records to a store. Every
// broker then applies the same records in the same order, and so arrives at the
// same image, a little later.
//
//	controller ──Commit──▶ Store        records: "broker 3 is fenced",
//	    │                                        "orders-0 is led by 2"
//	    └──Update──▶ broker: Image v7 ──Apply──▶ Image v8
//
// Files: records.go has the facts, image.go what they add up to, update.go how
// a broker catches up, store.go what the controller needs from Raft or
// ZooKeeper, and ids.go the names of things.
//
// Nothing here has an owner or a lock, because nothing here is ever modified.
//
// In Kafka: MetadataImage, MetadataDelta and the *Record messages. Lab 11.
// Left out: feature levels and ACLs. Records are JSON, which is easy to read
// and several times the size of Kafka's.
package metadata
