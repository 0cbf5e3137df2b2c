// Package config turns what people wrote into settings that can be trusted.
//
// A node reads its settings once, at the start, and a later source wins:
//
//	file ──▶ KAFKA_* variables ──▶ --override ──Load──▶ Broker
//
// The settings of a topic can also change while the cluster runs. Those changes
// are kept in the metadata image, and the first level that has a value wins:
//
//	topic ──▶ this broker ──▶ all brokers ──▶ what Load read ──▶ default
//	└─────── in the metadata image ──────┘
//
// A file says log.retention.ms=60000, and somebody once set retention.ms=5000 on the topic
// orders. That topic keeps five seconds, whatever the file is changed to.
//
// # Invariants
//
//   - A setting is declared once, as a field of Broker or of Topic.
//   - Every value in a Broker or an image has passed its check.
//   - A name that does nothing is reported, and never ignored in silence.
//
// The package owns no state. A Broker never changes, so any thread may read it.
//
// # Read
//
//	levels.go          which of several values is in force
//	explain_unused.go  a name that does nothing
//
// # Skip
//
//	broker_settings.go    the settings that are read once: look them up here
//	topic_settings.go     the settings of a topic
//	idle_settings.go      those that are accepted and do nothing
//	quotas.go             the settings of a client
//	declarations.go       reading those declarations
//	setting.go            what makes a value right
//	properties.go         a Java properties file
//	sources.go            the variables and the overrides
//	load.go               from those to a Broker, or to all that is wrong
//	identity.go           the node's id and its data folder
//	roles.go              broker, controller or both, and the quorum
//	listeners.go          where to bind, and what clients are told
//	endpoints.go          parsing addresses
//	unused.go             Kafka's other settings
//	nearest.go            what a misspelt name was meant to be
//	topic.go              a topic's settings in force
//	describe.go           a value, and where it came from
//	change.go             changes while the cluster runs
//	dynamic.go            reading those that are a broker's own, and the throttled replicas
//	pools.go              how far a number of threads may change
//	check.go              which changes may be made
//	metrics.go            where the metrics are served
//	groups.go             the settings of one group of the consumer protocol
//	transactions.go       how many replicas __transaction_state gets
//	security_settings.go  the settings of TLS, SASL and ACLs
//	security.go           a listener's own form of those, and keeping them secret
//
// # In Kafka
//
// ConfigDef, KafkaConfig, LogConfig and DynamicBrokerConfig. Lab 6.
//
// Left out: more than one log folder, config providers, and changing
// listeners without a restart.
//
// The designs behind its rules: [KIP-226].
//
// [KIP-226]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-226+-+Dynamic+Broker+Configuration
package config
