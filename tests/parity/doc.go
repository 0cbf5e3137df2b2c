// Package parity sends the same requests, good and bad, at every version of every
// advertised API, to this broker and to Apache Kafka, and compares the responses
// field by field.
//
// A new API needs an entry in cases. A difference needs a fix, or an entry in listed
// and a line in docs/*/differences.md.
//
// It needs Kafka's broker, so it has the build tag "parity", and `make parity` runs it.
// To run only some APIs:
//
//	go test -tags parity ./tests/parity -run 'TestBothBrokersAnswerAlike/^Fetch$'
package parity
