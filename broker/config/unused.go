package config

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"glassbroker/broker/events"
)

// unused.txt names the rest of Kafka's broker settings, apart from the families
// below, so that a real setting can be told from a misspelt one.
//
//go:embed unused.txt
var unusedText string

var (
	unusedNames    = strings.Fields(unusedText)
	unusedFamilies = regexp.MustCompile(`^(ssl|sasl|delegation\.token|listener\.name|remote|share|transaction|metrics|config\.providers|errors\.deadletterqueue|group\.(consumer|share|streams)|zookeeper\.ssl)\.`)
)

// unusedOnTopic is the rest of Kafka's topic settings, with their defaults.
var unusedOnTopic = map[string]string{
	"compression.gzip.level": "-1", "compression.lz4.level": "9", "compression.zstd.level": "3",
	"errors.deadletterqueue.group.enable": "false", "file.delete.delay.ms": "60000", "flush.ms": largestLong,
	"follower.replication.throttled.replicas": "", "leader.replication.throttled.replicas": "",
	"local.retention.bytes": "-2", "local.retention.ms": "-2",
	"max.decompressed.message.bytes": "2147483639", "preallocate": "false",
	"remote.copy.lag.bytes": "-1", "remote.copy.lag.ms": "0", "remote.log.copy.disable": "false",
	"remote.log.delete.on.disable": "false", "remote.storage.enable": "false",
	"segment.index.bytes": "10485760", "segment.jitter.ms": "0",
}

// replaced is what older tutorials write, and what took its place.
var replaced = map[string]string{
	"port": bound, "host.name": bound, "advertised.port": advertised, "advertised.host.name": advertised,
	"quota.consumer.default": "the " + ConsumerByteRate + " quota", "quota.producer.default": "the " + ProducerByteRate + " quota",
	"cluster.id": "the variable CLUSTER_ID",
}

// explainUnused says why a name that is not in the table does nothing. Kafka
// ignores it in silence. The value is never shown, since it may be a password.
func (l *loader) explainUnused(property Property) {
	name, where := property.Name, property.Where
	warn := func(event events.Event) { l.warnings = append(l.warnings, event) }
	switch {
	case name == "authorizer.class.name" && property.Value != "":
		l.problems = append(l.problems, fmt.Errorf("%s: %s: this broker has no ACLs and would let everybody in. Remove the setting", where, name))
	case slices.Contains(unusedNames, name) || unusedFamilies.MatchString(name):
		warn(events.Server.Warn("setting-unused", "{where}: Kafka has {setting}, but this broker does not act on it",
			"where", where, "setting", name))
	case strings.HasPrefix(name, "confluent."):
		warn(events.Server.Warn("setting-of-confluent", "{where}: {setting} belongs to Confluent's products, not to Apache Kafka, and does nothing",
			"where", where, "setting", name))
	case meant(name) != "":
		warn(events.Server.Warn("setting-misnamed", "{where}: {setting} is not a broker setting and does nothing. Did you mean {meant}?",
			"where", where, "setting", name, "meant", meant(name)))
	default:
		warn(events.Server.Warn("setting-unknown", "{where}: {setting} is not a broker setting and does nothing",
			"where", where, "setting", name))
	}
}

func meant(name string) string {
	if setting, found := byTopicName[name]; found {
		return setting.Name
	}
	if successor, found := replaced[name]; found {
		return successor
	}
	// It may be a variable's name in a file, or have the prefix of Bitnami's image.
	name = strings.TrimPrefix(settingName(name), "cfg.")
	return Nearest(name, append(slices.Sorted(maps.Keys(byName)), unusedNames...))
}
