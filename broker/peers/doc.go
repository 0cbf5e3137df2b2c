// Package peers sends requests to other nodes, in the protocol that clients use.
//
// A connection carries one request at a time, so whatever shares one also
// waits for it. Each kind of traffic therefore has a connection of its own:
//
//	heartbeats    ──▶ ┐
//	metadata      ──▶ │ the active controller,
//	ISR proposals ──▶ │ wherever it is now
//	forwarding    ──▶ ┘
//	each fetcher  ──▶ one partition leader
//
// A heartbeat stuck behind a slow CreateTopics would get a healthy broker fenced.
//
// Files: connection.go is a request and its answer, controller.go finds the
// active controller, and forwarder.go takes requests there for the handlers.
// A Connection or a Channel belongs to one thread.
//
// In Kafka: NodeToControllerChannelManager and BrokerBlockingSender. Lab 15.
// Left out: TLS and SASL, so every node believes whoever reaches its port.
package peers
