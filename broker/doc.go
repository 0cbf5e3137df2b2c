// Package broker is one node, assembled. It decides nothing: it makes the parts,
// joins them, and stops them in the reverse order.
//
//	client ─▶ listeners ─▶ threads ─▶ apis ─┬─▶ replication ─▶ logs
//	                                        ├─▶ groups ─▶ offsets ─▶ replication
//	                                        └─▶ controller ─▶ quorum or zookeeper
//	                       lifecycle ◀── peers ◀────┘ (each new image)
//
// A node has the broker role, the controller role or both. A node with both
// talks to itself over its controller listener as it would to any other node, so
// a single node is just a cluster of one.
//
// Files: node.go starts and stops a node, controller_role.go and broker_role.go
// add what each role needs. Chapter 0 follows one record through all the packages.
//
// In Kafka: KafkaRaftServer, ControllerServer and BrokerServer. Lab 1.
package broker
