// Package apis is where a request meets the broker. Each API has a handler, and each
// handler does the same three things: decode, act, encode.
//
//	handler thread ─▶ Handle ─▶ table ─▶ produce ──▶ replication
//	                               ├───▶ joinGroup ─▶ groups
//	                               ├───▶ packages admin and transactional
//	                               └───▶ forward ┄┄▶ package control, on the controller
//
// A new producer sends ApiVersions, to agree on versions. Then it sends Metadata to any
// broker, and learns that broker 2 leads orders-0. Then it connects to broker 2, and sends
// Produce. A consumer starts in the same way, and then sends FindCoordinator, JoinGroup,
// SyncGroup, OffsetFetch, and Fetch after Fetch.
//
// # Invariants
//
//   - A handler never waits. If the response is not ready, it leaves a function that
//     will send it, and that runs on whichever thread finishes the work.
//   - Records are never passed on to another broker. The client is told to go there.
//   - A listener offers only the APIs that work on it, and says which those are.
//
// # Read
//
//	server.go      from a request to its handler, and the clients' APIs
//	metadata.go    how a client finds leaders and coordinators
//	produce.go     Produce
//	fetch.go       Fetch
//	join_group.go  JoinGroup
//
// # Skip
//
//	produce_layout.go           the fields of Produce, by version
//	fetch_layout.go             the same for Fetch
//	metadata_layout.go          the same for Metadata
//	join_group_layout.go        the same for JoinGroup
//	current_leader.go           naming the leader in a refusal
//	find_coordinator.go         FindCoordinator
//	sync_group.go               SyncGroup
//	heartbeat.go                Heartbeat
//	leave_group.go              LeaveGroup
//	consumer_heartbeat.go       ConsumerGroupHeartbeat
//	offset_commit.go            OffsetCommit
//	offset_fetch.go             OffsetFetch
//	list_offsets.go             ListOffsets
//	offset_for_leader_epoch.go  OffsetForLeaderEpoch
//	init_producer_id.go         InitProducerId
//	api_versions.go             ApiVersions, and refusing what is not served
//	automatic_topics.go         asking the controller for a topic
//	advice.go                   spotting an address that a client cannot reach
//	tables.go                   the admin and controller APIs
//	roles.go                    which listener offers which
//	forward.go                  taking an admin request to the controller
//	envelope.go                 opening it there
//	resent.go                   carrying it out only once
//	transactions.go             the APIs of package transactional, and a Produce that names a transaction
//	sasl.go                     SaslHandshake and SaslAuthenticate
//	rules.go                    what a client must be allowed, for each API
//
// # In Kafka
//
// KafkaApis. Lab 1.
//
// Left out, and so not advertised: share groups, streams groups and delegation tokens.
package apis
