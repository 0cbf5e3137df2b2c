package config

import (
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// InForce returns a copy of the settings in which the dynamic ones are up to date. What
// configs has set for this broker wins, then what it has set for all, then the file.
//
// In Kafka: DynamicBrokerConfig. Lab 6.
func (b *Broker) InForce(image *metadata.Image) *Broker {
	current := *b
	levels := b.levels(image, "")
	for _, setting := range dynamicSettings {
		found, source := levels.find(TopicSetting{Setting: setting})
		if source == kmsg.ConfigSourceDynamicBrokerConfig || source == kmsg.ConfigSourceDynamicDefaultBrokerConfig {
			setting.fill(&current, found)
		}
	}
	return &current
}

// dynamicSettings are those of Broker's fields whose tag says dynamic:"true".
var dynamicSettings = func() (dynamic []Setting) {
	for _, section := range Sections {
		for _, setting := range section.Settings {
			if setting.Dynamic {
				dynamic = append(dynamic, setting)
			}
		}
	}
	return dynamic
}()

// isDynamicOnly picks out the two rates, which a file cannot set. A throttle is meant to
// be lifted, and one in a file would come back with each restart.
func isDynamicOnly(name string) bool {
	return byName[name].Dynamic && strings.HasSuffix(name, ".throttled.rate")
}

// warnDynamicOnly says what Kafka passes over in silence.
func (l *loader) warnDynamicOnly(property Property) {
	l.warnings = append(l.warnings, events.Server.Warn("setting-dynamic-only",
		"{where}: {setting} does nothing here. Only kafka-configs.sh and the --throttle of a reassignment can set it",
		"where", property.Where, "setting", property.Name))
}

// ThrottledReplicas is a topic's leader.replication.throttled.replicas, or the same list
// for followers. Each item is partition:broker, and * is every replica.
type ThrottledReplicas map[string]bool

// ThrottledTopic is a topic's two lists.
type ThrottledTopic struct {
	Leaders, Followers ThrottledReplicas
}

// Throttled returns the replicas of a topic that are throttled.
func Throttled(image *metadata.Image, topic string) ThrottledTopic {
	settings := image.Configs[metadata.Resource{Kind: metadata.TopicResource, Name: topic}]
	return ThrottledTopic{
		Leaders:   parseThrottled(settings["leader.replication.throttled.replicas"]),
		Followers: parseThrottled(settings["follower.replication.throttled.replicas"]),
	}
}

func parseThrottled(written string) ThrottledReplicas {
	replicas := ThrottledReplicas{}
	for _, item := range Split(written) {
		partition, broker, isPair := strings.Cut(item, ":")
		if isPair {
			item = fmt.Sprintf("%d:%d", value(partition).int64(), value(broker).int64()) // 00:1 is 0:1
		}
		replicas[item] = true
	}
	return replicas
}

// Has reports whether the list names a broker's replica of a partition.
func (t ThrottledReplicas) Has(partition, broker int32) bool {
	return len(t) > 0 && (t["*"] || t[fmt.Sprintf("%d:%d", partition, broker)])
}
