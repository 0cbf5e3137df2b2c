package config

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Topic works out the settings of a topic, which need not exist yet.
//
// In Kafka: LogConfig. Lab 6.
func (b *Broker) Topic(image *metadata.Image, name string) Topic {
	levels := b.levels(image, name)
	var topic Topic
	for _, setting := range TopicSettings {
		setting.fill(&topic, levels.inForce(setting))
	}
	policy := levels.inForce(byTopicName["cleanup.policy"]).list()
	topic.Delete = slices.Contains(policy, "delete")
	topic.Compact = slices.Contains(policy, "compact")
	topic.LogAppendTime = levels.inForce(byTopicName["message.timestamp.type"]) == "LogAppendTime"
	_, flushSource := levels.find(byTopicName["flush.messages"])
	topic.FlushBeforeAck = flushSource == kmsg.ConfigSourceDefaultConfig
	topic.FlushOnTime = levels.inForce(byTopicName["flush.ms"]).int64() < math.MaxInt64
	if forTests := levels.inForce(byTopicName[internalSegmentBytes]); forTests != "" {
		topic.SegmentBytes = forTests.int64()
	}
	return topic
}

// internalSegmentBytes is described only on a topic that has it.
const internalSegmentBytes = "internal.segment.bytes"

// inForce is find, but for the times that a file may give under another name, or in larger units.
func (l levels) inForce(setting TopicSetting) value {
	found, _ := l.find(setting)
	for _, larger := range largerUnits[setting.Name] {
		if found != "" {
			break
		}
		if count, _ := l.find(TopicSetting{Setting: byName[larger.name]}); count != "" {
			found = value(strconv.FormatInt(max(-1, count.int64()*larger.unit.Milliseconds()), 10))
		}
	}
	return found
}

var largerUnits = map[string][]struct {
	name string
	unit time.Duration
}{
	"log.retention.ms":      {{"log.retention.minutes", time.Minute}, {"log.retention.hours", time.Hour}},
	"log.roll.ms":           {{"log.roll.hours", time.Hour}},
	"log.roll.jitter.ms":    {{"log.roll.jitter.hours", time.Hour}},
	"log.flush.interval.ms": {{"log.flush.scheduler.interval.ms", time.Millisecond}},
}

// brokerNames is a broker's setting, followed by those that stand in for it.
func brokerNames(name string) []string {
	names := []string{name}
	for _, larger := range largerUnits[name] {
		names = append(names, larger.name)
	}
	return names
}

// BrokerNames lists the names under which a broker can give the setting its default.
func (s TopicSetting) BrokerNames() []string { return brokerNames(s.Name) }

var byTopicName = func() map[string]TopicSetting {
	settings := map[string]TopicSetting{}
	for _, setting := range allTopicSettings {
		settings[setting.OnTopic] = setting
	}
	return settings
}()

// FileMinISR is the min.insync.replicas that this node was started with, or 0.
func (b *Broker) FileMinISR() int { return value(b.static["min.insync.replicas"]).int() }
