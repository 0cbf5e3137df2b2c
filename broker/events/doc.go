// Package events is how the broker says why.
//
// An election, an ISR change, an eviction or a deleted segment is one Event: a
// sentence with its cause in numbers, and the line of code that decided it.
//
//	rule ──Info──▶ Event ──Log──▶ slog ──▶ server.log, the labs, the live view
//
// In events.Controller.Info("topic-deleted", "topic {topic} is deleted", "topic", name), the
// first text is the event's kind, the second its sentence, and the rest fills that in. An
// event changes nothing, so read it as a comment.
//
// # Invariants
//
//   - One kind has one sentence.
//   - Making an event and logging it are separate steps. A rule that must not touch a
//     clock or a disk returns its events, and a test reads them as a transcript.
//
// # Skip
//
// All of it.
//
//	event.go    the event
//	handler.go  writing it as a line, and remembering the latest
//	divert.go   another place for the lines, inside somebody's test
//	once.go     keeping a retrying client from repeating one
//
// # In Kafka
//
// server.log, controller.log and state-change.log, here one file with a Channel on each
// line. Lab 6.
package events
