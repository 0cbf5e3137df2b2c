package config

import (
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

// groupSetting is one of a group's own settings, and the three in which a broker has its default and its bounds.
type groupSetting struct {
	name, onBroker, least, most string
}

// groupSettings is all that a group can set, in order of name.
func groupSettings() (assignment, heartbeat, session groupSetting) {
	assignment = groupSetting{
		name: "consumer.assignment.interval.ms", onBroker: "group.consumer.assignment.interval.ms",
		least: "group.consumer.min.assignment.interval.ms", most: "group.consumer.max.assignment.interval.ms",
	}
	heartbeat = groupSetting{
		name: "consumer.heartbeat.interval.ms", onBroker: "group.consumer.heartbeat.interval.ms",
		least: "group.consumer.min.heartbeat.interval.ms", most: "group.consumer.max.heartbeat.interval.ms",
	}
	session = groupSetting{
		name: "consumer.session.timeout.ms", onBroker: "group.consumer.session.timeout.ms",
		least: "group.consumer.min.session.timeout.ms", most: "group.consumer.max.session.timeout.ms",
	}
	return assignment, heartbeat, session
}

var (
	groupAssignment, groupHeartbeat, groupSession = groupSettings()

	everyGroupSetting = []groupSetting{groupAssignment, groupHeartbeat, groupSession}
)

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

func (l levels) millis(onGroup, onBroker string) int64 {
	found, _ := l.find(TopicSetting{OnTopic: onGroup, Setting: byName[onBroker]})
	return found.int64()
}

// bounded holds a value to this broker's bounds, which may have changed since it was set.
func (l levels) bounded(s groupSetting) time.Duration {
	millis := min(max(l.millis(s.name, s.onBroker), l.millis("", s.least)), l.millis("", s.most))
	return time.Duration(millis) * time.Millisecond
}

func (b *Broker) describeGroup(image *metadata.Image, id string) (entries []Entry) {
	l := b.groupLevels(image, ownSettings(image, id))
	for _, s := range everyGroupSetting {
		synonyms := l.synonyms(s.onBroker)
		written, found := l[0].values[s.name]
		if found {
			synonyms = slices.Insert(synonyms, 0, Synonym{s.name, written, l[0].source})
		}
		entries = append(entries, newEntry(s.name, byName[s.onBroker], synonyms))
	}
	return entries
}

func checkOnGroup(name, written string) error {
	for _, s := range everyGroupSetting {
		if s.name == name {
			return invalidValue(kerr.InvalidConfig, name, written, byName[s.onBroker])
		}
	}
	return wire.Errorf(kerr.InvalidConfig, "Unknown group config name: %s (a group here has %s, %s and %s)",
		name, groupSession.name, groupHeartbeat.name, groupAssignment.name)
}

// CheckGroup holds a group's settings to this node's bounds.
func (b *Broker) CheckGroup(settings map[string]string) error {
	if err := Check(metadata.GroupResource, settings); err != nil {
		return err
	}
	l := b.groupLevels(&metadata.Image{}, settings)
	for _, s := range everyGroupSetting {
		least, most := l.millis("", s.least), l.millis("", s.most)
		given := l.millis(s.name, s.onBroker)
		if settings[s.name] != "" && (given < least || given > most) {
			return wire.Errorf(kerr.InvalidConfig, "%s must be in the range %d to %d inclusive. The broker's %s and %s set that range.",
				s.name, least, most, s.least, s.most)
		}
	}
	if l.bounded(groupSession) <= l.bounded(groupHeartbeat) {
		return wire.Errorf(kerr.InvalidConfig, "%s must be greater than %s", groupSession.name, groupHeartbeat.name)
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
	for _, s := range everyGroupSetting {
		given, least, most := l.get(s.onBroker), l.get(s.least), l.get(s.most)
		if l.sound(s.onBroker, s.least, s.most) && (given.int64() < least.int64() || given.int64() > most.int64()) {
			l.problem(s.onBroker, "it must be from %s (%s) to %s (%s)", least, s.least, most, s.most)
		}
	}
	session, heartbeat := groupSession.onBroker, groupHeartbeat.onBroker
	if l.sound(session, heartbeat) && l.get(heartbeat).int64() >= l.get(session).int64() {
		l.problem(heartbeat, "it must be less than %s, which is %s", session, l.get(session))
	}
}
