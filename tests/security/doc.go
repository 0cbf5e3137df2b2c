// Package security tests TLS, SASL and ACLs on real processes, of this broker or of Apache Kafka.
package security
