package config

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
)

// unused.txt names the rest of Kafka's broker settings, apart from the families
// below, so that a real setting can be told from a misspelt one.
//
//go:embed unused.txt
var unusedText string

var (
	unusedNames    = strings.Fields(unusedText)
	unusedFamilies = lazyPattern(`^(ssl|sasl|delegation\.token|listener\.name|remote|share|metrics|config\.providers|errors\.deadletterqueue|group\.(share|streams)|zookeeper\.ssl)\.`)
)

// replaced is what older tutorials write, and what took its place.
var replaced = map[string]string{
	"port": bound, "host.name": bound, "advertised.port": advertised, "advertised.host.name": advertised,
	"quota.consumer.default": "the " + ConsumerByteRate + " quota", "quota.producer.default": "the " + ProducerByteRate + " quota",
	"cluster.id": "the variable CLUSTER_ID",
}

func meant(name string) string {
	if setting, found := byTopicName[name]; found && setting.Name != "" {
		return setting.Name
	}
	if successor, found := replaced[name]; found {
		return successor
	}
	// It may be a variable's name in a file, or have the prefix of Bitnami's image.
	name = strings.TrimPrefix(settingName(name), "cfg.")
	return Nearest(name, append(slices.Sorted(maps.Keys(byName)), unusedNames...))
}
