package config

import (
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// level is one place where a setting can have a value.
type level struct {
	source kmsg.ConfigSource
	values map[string]string
}

// levels is all such places, the strongest first.
type levels [5]level

// levels lists them for one topic. The first three are in the metadata, and change
// while the cluster runs. That is why an edited file can seem to have no effect.
//
// In Kafka: DynamicBrokerConfig, and KIP-226. Lab 6.
func (b *Broker) levels(image *metadata.Image, topic string) levels {
	thisBroker := metadata.Resource{Kind: metadata.BrokerResource, Name: strconv.Itoa(int(b.NodeID))}
	everyBroker := metadata.Resource{Kind: metadata.BrokerResource, Default: true}
	return levels{
		{source: kmsg.ConfigSourceDynamicTopicConfig, values: image.Configs[metadata.Resource{Kind: metadata.TopicResource, Name: topic}]},
		{source: kmsg.ConfigSourceDynamicBrokerConfig, values: image.Configs[thisBroker]},
		{source: kmsg.ConfigSourceDynamicDefaultBrokerConfig, values: image.Configs[everyBroker]},
		{source: kmsg.ConfigSourceStaticBrokerConfig, values: b.static},
		{source: kmsg.ConfigSourceDefaultConfig, values: b.defaults},
	}
}

// find returns the value at the strongest level that has one.
func (l levels) find(setting TopicSetting) (value, kmsg.ConfigSource) {
	name := setting.OnTopic
	for _, level := range l {
		written, found := level.values[name]
		if found {
			return value(strings.TrimSpace(written)), level.source
		}
		name = setting.Name // below the topic, it goes by the broker's name
	}
	return value(setting.Default), kmsg.ConfigSourceDefaultConfig
}
