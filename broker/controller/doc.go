// Package controller makes every decision that the whole cluster must agree on:
// who is alive, where a partition's replicas go, and which of them leads.
//
// One node is the active controller, and one thread on it decides one thing at
// a time. That is the whole of its concurrency control.
//
//	request or timer ─▶ queue ─▶ Decision ─▶ Store.Commit ─▶ feed ─▶ brokers
//	                             (image in,
//	                              records out)
//
// The rules are methods of Decision and touch no socket, disk or clock:
//
//	decision.go      what a rule reads and writes
//	topics.go        creating, growing, configuring and deleting topics
//	placement.go     which brokers get a new partition
//	capacity.go      how many a broker can take
//	brokers.go       registration, heartbeats and fencing
//	sessions.go      who counts as alive
//	election.go      who leads
//	elr.go           who may lead from outside the ISR
//	best_log.go      who leads when nobody can be trusted; log_reports.go is the evidence
//	min_isr.go       the cluster's one min.insync.replicas
//	isr.go           a leader's proposal to change its ISR
//	reassignment.go  moving replicas
//	producer_ids.go  ids for idempotent producers
//
// Around them, controller.go is the thread, and feed.go hands what was
// committed to the brokers. The controller never sees a record of any topic.
//
// In Kafka: QuorumController, ReplicationControlManager, ClusterControlManager
// and PartitionChangeBuilder. Labs 12 to 15.
//
// Left out: Kafka decides the next thing while the last is being committed. Here
// each decision waits for the store.
package controller
