// Package wire turns bytes into requests, and responses into bytes.
//
// TCP is a stream with no boundaries, so every message starts with its size:
//
//	request   size │ API key │ version │ correlation id │ client id │ body
//	response  size │ correlation id │ body
//
// Say that a request begins 0, 9, 41, "shop". Key 0 is Produce, and the body has the
// layout of its version 9. The response will begin with 41, so that the client knows
// which of its requests that is for. The client picks the newest version that both sides
// know, which is how a client and a broker that are years apart understand each other.
//
// # Invariants
//
//   - A response has the version of its request.
//   - Records are never copied here. In a request they are a part of its bytes, and in
//     a response a region of a file.
//   - Nothing here touches a socket.
//
// # Read
//
//	request.go   the header, and decoding the body
//	response.go  a response as bytes and regions of files
//
// # Skip
//
//	frame.go           a response's size, and letting go of its files
//	fetch_response.go  laying one out around its records
//	errors.go          errors as Kafka's codes
//	limits.go          what a request from a stranger may cost
//	tags.go            optional fields
//	raft.go            telling Raft's connections from Kafka's
//
// # In Kafka
//
// RequestHeader, RequestContext and the Send classes. Lab 1.
//
// Left out: the layout of each body. Kafka generates that code from schemas, and so
// does kmsg, the library used here.
package wire
