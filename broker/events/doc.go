// Package events is how the broker says why.
//
// An election, an ISR change, an eviction or a deleted segment is one Event: a
// sentence with its cause in numbers, and the line of code that decided it.
//
//	rule ──New──▶ Event ──Log──▶ slog ──▶ server.log, the labs, the live view
//
// Making an event and logging it are separate steps. A rule that must not touch
// a clock or a disk returns its events, and a test can read them as a transcript.
//
// Files: event.go is the event, handler.go writes it as a line and remembers
// the latest ones, and once.go keeps a retrying client from repeating one.
//
// In Kafka: server.log, controller.log and state-change.log, here one file with
// a Channel on each line. Lab 6.
package events
