// Package fetchsessions lets a reader of many partitions leave out those that have not
// changed, and lets the broker do the same (KIP-227).
//
// A follower of 1,000 quiet partitions would name them all twice a second, and be told
// 1,000 times that there is nothing new. In a session, both sides remember instead:
//
//	session 0, epoch 0: a-0 from 5, a-1 from 9  ──▶  ◀── session 77: a-0 nothing, a-1 nothing
//	session 77, epoch 1                         ──▶  ◀── a-1 has record 9
//	session 77, epoch 2: a-1 from 10            ──▶  ◀── (no partitions)
//
// The rest of the broker never learns of it. Expand turns a request back into a full one
// before it is authorized or read, and Trim cuts the full response down.
//
// # Invariants
//
//   - A session saves bytes and nothing else. Any session may be dropped at any time,
//     and its reader then starts again with a full fetch.
//   - A partition is left out only if its response would be the same as the last, with
//     no records and no error.
//   - The epoch counts requests. After a lost one, the two sides may disagree, so the next is refused.
//   - Only the principal that opened a session can use it or close it.
//
// # Skip
//
//	cache.go     Expand and Trim
//	session.go   what is remembered of each partition
//	eviction.go  who gets a session when there is no room
//
// The follower's side is fetcher_session.go in package replication.
//
// # In Kafka
//
// FetchManager, FetchSession and FetchSessionCache. Lab 12.
//
// Left out: a session with many partitions does not push out one with few.
package fetchsessions
