// Package quotas slows down a client that sends or fetches more than it may.
//
// A client with a quota of 1 MB a second has sent 12 MB in the last ten seconds. That
// should have taken twelve, so its next request is not read for two. It gets no error.
//
// # Invariants
//
//   - Being over a quota costs a client time, and never an error from the broker.
//   - Followers have no quota.
//
// # Read
//
//	throttle.go   what happens to a request that is over the quota
//	byte_rate.go  measuring a rate, and the pause that it earns
//
// # Skip
//
//	manager.go  each client's rate
//	bounds.go   the largest burst and the longest pause
//	owners.go   finding the quota of a user or a client id
//
// # In Kafka
//
// ClientQuotaManager and Rate. Lab 6.
//
// Left out: quotas for an address, and on request time.
//
// The designs behind its rules: [KIP-219].
//
// [KIP-219]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-219+-+Improve+quota+communication
package quotas
