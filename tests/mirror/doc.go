// Package mirror has MirrorMaker 2 copy from Apache Kafka to this broker.
//
// It needs Kafka's broker, Java and Maven, so its test has the build tag "parity",
// and `make parity` runs it.
package mirror
