package config

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Group is the settings in force for one group of the consumer protocol. In a classic
// group each client brings its own.
type Group struct {
	SessionTimeout, HeartbeatInterval, AssignmentInterval time.Duration
}

// A group's own settings. A broker has the default for each, and its bounds.
const (
	groupSession    groupSetting = "consumer.session.timeout.ms"
	groupHeartbeat  groupSetting = "consumer.heartbeat.interval.ms"
	groupAssignment groupSetting = "consumer.assignment.interval.ms"
)

var groupSettings = []groupSetting{groupAssignment, groupHeartbeat, groupSession}

type groupSetting string

func (s groupSetting) onBroker() string { return "group." + string(s) }
func (s groupSetting) least() string {
	return strings.Replace(s.onBroker(), "consumer.", "consumer.min.", 1)
}
func (s groupSetting) most() string {
	return strings.Replace(s.onBroker(), "consumer.", "consumer.max.", 1)
}

// Group works out the settings of a group, which need not exist yet.
//
// In Kafka: GroupConfig. Lab 19.
func (b *Broker) Group(image *metadata.Image, id string) Group {
	l := b.groupLevels(image, ownSettings(image, id))
	return Group{
		SessionTimeout:     l.bounded(groupSession),
		HeartbeatInterval:  l.bounded(groupHeartbeat),
		AssignmentInterval: l.bounded(groupAssignment),
	}
}

func ownSettings(image *metadata.Image, id string) map[string]string {
	return image.Configs[metadata.Resource{Kind: metadata.GroupResource, Name: id}]
}

// groupLevels has a group's settings where a topic's would be.
func (b *Broker) groupLevels(image *metadata.Image, own map[string]string) levels {
	l := b.levels(image, "")
	l[0] = level{source: kmsg.ConfigSourceGroupConfig, values: own}
	return l
}

func (l levels) millis(onGroup groupSetting, onBroker string) int64 {
	found, _ := l.find(TopicSetting{OnTopic: string(onGroup), Setting: byName[onBroker]})
	return found.int64()
}

// bounded holds a value to this broker's bounds, which may have changed since it was set.
func (l levels) bounded(s groupSetting) time.Duration {
	millis := min(max(l.millis(s, s.onBroker()), l.millis("", s.least())), l.millis("", s.most()))
	return time.Duration(millis) * time.Millisecond
}

func (b *Broker) describeGroup(image *metadata.Image, id string) (entries []Entry) {
	l := b.groupLevels(image, ownSettings(image, id))
	for _, s := range groupSettings {
		synonyms := l.synonyms(s.onBroker())
		if written, found := l[0].values[string(s)]; found {
			synonyms = slices.Insert(synonyms, 0, Synonym{string(s), written, l[0].source})
		}
		entries = append(entries, newEntry(string(s), byName[s.onBroker()], synonyms))
	}
	return entries
}

func checkOnGroup(name, written string) error {
	if !slices.Contains(groupSettings, groupSetting(name)) {
		return wire.Errorf(kerr.InvalidConfig, "Unknown group config name: %s (a group here has %s, %s and %s)",
			name, groupSession, groupHeartbeat, groupAssignment)
	}
	return invalidValue(kerr.InvalidConfig, name, written, byName[groupSetting(name).onBroker()])
}

// CheckGroup holds a group's settings to this node's bounds.
func (b *Broker) CheckGroup(settings map[string]string) error {
	if err := Check(metadata.GroupResource, settings); err != nil {
		return err
	}
	l := b.groupLevels(&metadata.Image{}, settings)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		s := groupSetting(name)
		least, most := l.millis("", s.least()), l.millis("", s.most())
		if given := l.millis(s, s.onBroker()); given < least || given > most {
			return wire.Errorf(kerr.InvalidConfig, "%s must be in the range %d to %d inclusive. The broker's %s and %s set that range.",
				name, least, most, s.least(), s.most())
		}
	}
	if l.bounded(groupSession) <= l.bounded(groupHeartbeat) {
		return wire.Errorf(kerr.InvalidConfig, "%s must be greater than %s", groupSession, groupHeartbeat)
	}
	return nil
}

// MayUpgradeGroups reports whether a classic group with members may become one of the consumer protocol.
func (b *Broker) MayUpgradeGroups() bool {
	return b.ConsumerMigrationPolicy == "bidirectional" || b.ConsumerMigrationPolicy == "upgrade"
}

// MayDowngradeGroups reports whether it may turn back.
func (b *Broker) MayDowngradeGroups() bool {
	return b.ConsumerMigrationPolicy == "bidirectional" || b.ConsumerMigrationPolicy == "downgrade"
}

var assignorClasses = strings.NewReplacer(
	"org.apache.kafka.coordinator.group.assignor.UniformAssignor", "uniform",
	"org.apache.kafka.coordinator.group.assignor.RangeAssignor", "range",
)

// consumerProtocol reads and compares the group.consumer settings.
func (l *loader) consumerProtocol(b *Broker) {
	const assignors, policy = "group.consumer.assignors", "group.consumer.migration.policy"
	b.ConsumerAssignors = distinct(Split(assignorClasses.Replace(string(l.get(assignors)))))
	unknown := func(name string) bool { return name != "uniform" && name != "range" }
	if l.sound(assignors) && (len(b.ConsumerAssignors) == 0 || slices.ContainsFunc(b.ConsumerAssignors, unknown)) {
		l.problem(assignors, "write uniform, range or both: this broker loads no Java classes")
	}
	b.ConsumerMigrationPolicy = strings.ToLower(string(l.get(policy)))
	if l.sound(policy) && !b.MayUpgradeGroups() && !b.MayDowngradeGroups() && b.ConsumerMigrationPolicy != "disabled" {
		l.problem(policy, "write bidirectional, upgrade, downgrade or disabled")
	}
	for _, s := range groupSettings {
		given, least, most := l.get(s.onBroker()), l.get(s.least()), l.get(s.most())
		if l.sound(s.onBroker(), s.least(), s.most()) && (given.int64() < least.int64() || given.int64() > most.int64()) {
			l.problem(s.onBroker(), "it must be from %s (%s) to %s (%s)", least, s.least(), most, s.most())
		}
	}
	session, heartbeat := groupSession.onBroker(), groupHeartbeat.onBroker()
	if l.sound(session, heartbeat) && l.get(heartbeat).int64() >= l.get(session).int64() {
		l.problem(heartbeat, "it must be less than %s, which is %s", session, l.get(session))
	}
}
