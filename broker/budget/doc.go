// Package budget keeps requests from using up the broker's memory.
//
// One Budget travels with each request. It pays for the frame as that arrives, then for
// what a handler builds from it, and then for the response until the socket has taken it.
// All of a broker's budgets draw on one Pool, of queued.max.request.bytes.
//
//	bytes arrive ─Grow─▶ frame ─Decode─▶ request ─Exchange─▶ response ─Release─▶ nothing
//
// A Produce of 1 MB pays for 1 MB less 32 KB while it is served. A heartbeat pays nothing,
// so it gets through when the pool is empty.
//
// # Invariants
//
//   - The pool never holds more than its limit. A request that would pass it loses its
//     connection, and nobody waits.
//   - A frame's buffer is never much larger than what has really arrived.
//
// # Skip
//
// All of it.
//
//	budget.go   one request's memory, and its limits
//	pool.go     the account that budgets share
//	buffers.go  buffers that are used again
//
// # In Kafka
//
// MemoryPool, which counts frames only, and by default has no limit.
package budget
