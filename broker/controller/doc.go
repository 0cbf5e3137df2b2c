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
// orders-0 has the replicas 1, 2 and 3, all in sync, and 1 leads in epoch 4. Then 1 dies:
//
//  1. Nine seconds pass with no heartbeat from it, and ExpireSessions fences it.
//  2. revise takes it out of the ISR, and chooseLeader picks 2, the first that is left.
//  3. "1 is fenced" and "2 leads in epoch 5, with the ISR 2 and 3" are committed together.
//  4. The brokers pull the new image. 2 begins to lead, and 3 to fetch from it.
//  5. Clients find that 1 has gone, send Metadata to another broker, and go to 2.
//
// # Invariants
//
//   - A leader comes from the ISR, or else from the ELR, or else has the best log of all
//     that could have a committed record. Only an unclean election may lose one.
//   - A fenced broker leads nothing, and is in no ISR.
//   - A partition has at most one leader in a leader epoch.
//   - No broker hears of a decision before the store has it.
//
// The rules are methods of Decision, and touch no socket, disk or clock. The controller
// never sees a record of any topic.
//
// # Read
//
//	controller.go    the thread, and one turn of it
//	feed.go          handing what was committed to the brokers
//	topics.go        creating a topic
//	placement.go     which brokers get a new partition
//	sessions.go      who counts as alive
//	brokers.go       registration, heartbeats and fencing
//	election.go      who leads
//	isr.go           a leader's request to change its ISR
//	elr.go           who may lead from outside the ISR
//	best_log.go      who leads when nobody can be trusted
//	reassignment.go  moving replicas
//
// # Skip
//
//	thread.go          the queue, and the start and end of a term
//	decision.go        starting a decision, and a cluster
//	registration.go    refusing a broker
//	log_reports.go     the evidence for best_log.go
//	min_isr.go         the cluster's one min.insync.replicas
//	new_partitions.go  checking what a new topic asks for
//	capacity.go        how many replicas a broker can take
//	letter_case.go     names that a disk cannot tell apart
//	admin.go           what operators ask for
//	producer_ids.go    ids for idempotent producers
//	replica_sets.go    lists of brokers
//	explain.go         the longer events
//	unregister.go      forgetting a broker that is gone
//	metrics.go         counting elections, and partitions with no leader
//	access.go          ACLs and SCRAM users
//
// # In Kafka
//
// QuorumController, ReplicationControlManager, ClusterControlManager and
// PartitionChangeBuilder. Labs 12 to 15.
//
// Left out: Kafka decides the next thing while the last is being committed. Here
// each decision waits for the store.
//
// The designs behind its rules: [KIP-455], [KIP-497], [KIP-631], [KIP-903], [KIP-966].
//
// [KIP-455]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-455%3A+Create+an+Administrative+API+for+Replica+Reassignment
// [KIP-497]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-497%3A+Add+inter-broker+API+to+alter+ISR
// [KIP-631]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-631%3A+The+Quorum-based+Kafka+Controller
// [KIP-903]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-903%3A+Replicas+with+stale+broker+epoch+should+not+be+allowed+to+join+the+ISR
// [KIP-966]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-966%3A+Eligible+Leader+Replicas
package controller
