package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Topic is the settings in force for one topic: its own, and the broker's
// where it has none.
type Topic struct {
	Delete, Compact        bool   // cleanup.policy
	Compression            string // producer, uncompressed, gzip, snappy, lz4 or zstd
	LogAppendTime          bool
	TimestampBeforeMaxMs   int64 // a Duration ends at 292 years, and a timestamp does not
	TimestampAfterMaxMs    int64
	MaxMessageBytes        int
	SegmentBytes           int64
	SegmentAge             time.Duration
	IndexIntervalBytes     int
	Retention              time.Duration // negative for ever
	RetentionBytes         int64         // negative for no limit
	DeleteRetention        time.Duration
	MinCompactionLag       time.Duration
	MaxCompactionLag       time.Duration
	MinCleanableDirtyRatio float64
	FlushMessages          int64
	// FlushBeforeAck holds unless a flush interval was set at some level.
	FlushBeforeAck        bool
	MinInSyncReplicas     int
	UncleanLeaderElection bool
}

// Topic works out the settings of a topic, which need not exist yet.
//
// In Kafka: LogConfig. Lab 6.
func (b *Broker) Topic(image *metadata.Image, name string) Topic {
	levels := b.levels(image, name)
	get := func(onTopic string) value { return levels.inForce(byTopicName[onTopic]) }
	policy := get("cleanup.policy").list()
	_, flushSource := levels.find(byTopicName["flush.messages"])
	return Topic{
		Delete:                 slices.Contains(policy, "delete"),
		Compact:                slices.Contains(policy, "compact"),
		Compression:            string(get("compression.type")),
		LogAppendTime:          get("message.timestamp.type") == "LogAppendTime",
		TimestampBeforeMaxMs:   get("message.timestamp.before.max.ms").int64(),
		TimestampAfterMaxMs:    get("message.timestamp.after.max.ms").int64(),
		MaxMessageBytes:        get("max.message.bytes").int(),
		SegmentBytes:           get("segment.bytes").int64(),
		SegmentAge:             get("segment.ms").ms(),
		IndexIntervalBytes:     get("index.interval.bytes").int(),
		Retention:              get("retention.ms").ms(),
		RetentionBytes:         get("retention.bytes").int64(),
		DeleteRetention:        get("delete.retention.ms").ms(),
		MinCompactionLag:       get("min.compaction.lag.ms").ms(),
		MaxCompactionLag:       get("max.compaction.lag.ms").ms(),
		MinCleanableDirtyRatio: get("min.cleanable.dirty.ratio").float(),
		FlushMessages:          get("flush.messages").int64(),
		FlushBeforeAck:         flushSource == kmsg.ConfigSourceDefaultConfig,
		MinInSyncReplicas:      get("min.insync.replicas").int(),
		UncleanLeaderElection:  get("unclean.leader.election.enable").bool(),
	}
}

// level is one place where a setting can have a value.
type level struct {
	source kmsg.ConfigSource
	values map[string]string
}

// levels is all such places, the strongest first.
type levels [5]level

func (b *Broker) levels(image *metadata.Image, topic string) levels {
	thisBroker := metadata.Resource{Kind: metadata.BrokerResource, Name: strconv.Itoa(int(b.NodeID))}
	everyBroker := metadata.Resource{Kind: metadata.BrokerResource, Default: true}
	return levels{
		{kmsg.ConfigSourceDynamicTopicConfig, image.Configs[metadata.Resource{Kind: metadata.TopicResource, Name: topic}]},
		{kmsg.ConfigSourceDynamicBrokerConfig, image.Configs[thisBroker]},
		{kmsg.ConfigSourceDynamicDefaultBrokerConfig, image.Configs[everyBroker]},
		{kmsg.ConfigSourceStaticBrokerConfig, b.static},
		{kmsg.ConfigSourceDefaultConfig, b.defaults},
	}
}

// find returns the value at the strongest level that has one.
func (l levels) find(setting TopicSetting) (value, kmsg.ConfigSource) {
	name := setting.OnTopic
	for _, level := range l {
		if written, found := level.values[name]; found {
			return value(strings.TrimSpace(written)), level.source
		}
		name = setting.Name // below the topic, it goes by the broker's name
	}
	return value(setting.Default), kmsg.ConfigSourceDefaultConfig
}

// inForce is find, but for the two times that a file may give in larger units.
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
	"log.retention.ms": {{"log.retention.minutes", time.Minute}, {"log.retention.hours", time.Hour}},
	"log.roll.ms":      {{"log.roll.hours", time.Hour}},
}

// brokerNames is a broker's setting, followed by those that stand in for it.
func brokerNames(name string) []string {
	names := []string{name}
	for _, larger := range largerUnits[name] {
		names = append(names, larger.name)
	}
	return names
}

var byTopicName = func() map[string]TopicSetting {
	settings := map[string]TopicSetting{}
	for _, setting := range TopicSettings {
		settings[setting.OnTopic] = setting
	}
	return settings
}()

// FileMinISR is the min.insync.replicas that this node was started with, or 0.
func (b *Broker) FileMinISR() int { return value(b.static["min.insync.replicas"]).int() }
