// Package peers sends requests to other nodes, in the protocol that clients use.
//
// A connection carries one request at a time, so whatever shares one also
// waits for it. A heartbeat stuck behind a slow CreateTopics would get a healthy
// broker fenced. Each kind of traffic therefore has a connection of its own:
//
//	heartbeats     ──▶ ┐
//	metadata       ──▶ │ the active controller,
//	AlterPartition ──▶ │ wherever it is now
//	forwarding     ──▶ ┘
//	each fetcher   ──▶ one partition leader
//
// # Invariants
//
//   - A Connection or a Channel belongs to one thread.
//   - A request to the controller may arrive twice, so each must be harmless to repeat.
//
// # Skip
//
// All of it.
//
//	connection.go  a request and its response
//	controller.go  finding the active controller
//	outage.go      saying when there is none
//	forwarder.go   the thread that takes requests there for the handlers
//	brokers.go     requests to any broker, for transactions
//
// # In Kafka
//
// NodeToControllerChannelManager and BrokerBlockingSender. Lab 15.
//
// Package security does the dialling, with whatever TLS and login the other listener wants.
package peers
