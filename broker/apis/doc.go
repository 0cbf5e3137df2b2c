// Package apis is where a request meets the broker. There is a file for each API,
// and each does the same three things: read the request, call the package that
// owns the idea, and fill in the response.
//
//	handler thread ─▶ Handle ─▶ table ─▶ produce ──▶ replication
//	                               ├───▶ joinGroup ─▶ groups
//	                               └───▶ forward ┄┄▶ (the active controller's node)
//	                                                 envelope ─▶ createTopics ─▶ controller
//
// A handler never waits. If the answer is not ready, it leaves a function that
// will reply and returns, and that function runs on whichever thread finishes
// the work.
//
// Read table.go, server.go and forward.go first, and then any API. The Server
// keeps almost no state of its own.
//
// In Kafka: KafkaApis and ControllerApis. Lab 1.
//
// Left out, and so not advertised: transactions, the KIP-848 and share group
// protocols, and everything to do with security.
package apis
