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
// Files, in reading order:
//
//	table.go, table_topic.go   every setting: type, default, meaning and lab
//	setting.go                 what makes a value right
//	sources.go                 the file, the variables and the overrides
//	load.go, broker.go         from those to a Broker, or to all that is wrong
//	identity.go                the node's id and its data folder
//	roles.go                   broker, controller or both, and the quorum
//	listeners.go, endpoints.go where to bind, and what clients are told
//	unused.go, nearest.go      names that do nothing here, and why
//	topic.go, describe.go      the value in force, and where it came from
//	change.go, check.go        changes while the cluster runs, and which may be made
//
// The package owns no state. A Broker never changes, so any goroutine may read it.
//
// In Kafka: ConfigDef, KafkaConfig, LogConfig and DynamicBrokerConfig. Lab 6.
//
// Left out: more than one log folder, config providers, and changing threads or
// listeners without a restart.
package config
