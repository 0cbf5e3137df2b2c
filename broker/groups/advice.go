package groups

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// explainAfter is a little over the default heartbeat.interval.ms, which is how
// long a healthy member takes to hear of a rebalance.
const explainAfter = 5 * time.Second

// explainWait answers the question of someone who has restarted a killed
// consumer: the new process hangs because the group waits for the old one.
func (g *group) explainWait(now time.Time) {
	if !due(g.rebalance.explainAt, now) {
		return
	}
	g.rebalance.explainAt = never
	for _, m := range g.all((*member).missing) {
		g.out.Say(events.Groups.Warn("rebalance-waiting",
			"group {group} is waiting for {member}, last heard {silence} ago: if it is dead, for {session} more (session.timeout.ms); if it is busy, for up to {rebalance} more (max.poll.interval.ms)",
			"group", g.id, "member", m.ID, "silence", now.Sub(m.lastHeartbeat),
			"session", m.sessionEnd().Sub(now), "rebalance", g.rebalance.deadline.Sub(now)))
	}
}

// sayWhoIsIdle explains a consumer that runs and reads nothing.
func (g *group) sayWhoIsIdle() {
	var idle []*member
	var assigned, owned int
	for _, m := range g.members {
		var subscription kmsg.ConsumerMemberMetadata
		var assignment kmsg.ConsumerMemberAssignment
		if g.protocolType != consumerProtocol || subscription.ReadFrom(m.subscription(g.protocol)) != nil ||
			len(m.Assignment) > 0 && assignment.ReadFrom(m.Assignment) != nil {
			return
		}
		before := assigned
		for _, topic := range assignment.Topics {
			assigned += len(topic.Partitions)
		}
		for _, topic := range subscription.OwnedPartitions {
			owned += len(topic.Partitions)
		}
		if assigned == before {
			idle = append(idle, m)
		}
	}
	// A cooperative assignor first takes partitions away, and gives them to the
	// newcomer in a second rebalance. In between, fewer are assigned than owned.
	// None at all are assigned while the topic is still being created.
	if len(idle) > 0 && assigned >= max(owned, 1) {
		g.out.Say(events.Groups.Warn("members-idle",
			"{idle} got nothing to read in group {group}: a partition has one owner, and {partitions} partition(s) were dealt to {members} member(s)",
			"idle", ids(idle), "group", g.id, "partitions", assigned, "members", len(g.members)))
	}
}

func reason(given string) string {
	// Kafka's clients cut it at the same length.
	return cmp.Or(given[:min(len(given), 255)], "none given")
}

// explainResume answers the question of someone whose consumer ignores
// auto.offset.reset: its group has a commit.
func (state *machine) explainResume(groupID string, asked []metadata.TopicPartition, commits offsets.Commits) {
	i := slices.IndexFunc(asked, func(p metadata.TopicPartition) bool { return commits[p] != nil })
	if generation, reading := state.readingIn(groupID); i >= 0 && reading {
		state.advice.Log(fmt.Sprint(groupID, " ", generation), events.Groups.Info("group-resumes",
			"group {group} has commits, such as offset {offset} of {partition}: auto.offset.reset and --from-beginning apply only "+
				"where there is none or it is out of range, and kafka-consumer-groups.sh --reset-offsets rewinds",
			"group", groupID, "partition", asked[i], "offset", commits[asked[i]].Offset))
	}
}

// readingIn returns a group's generation or epoch, and whether its members can have partitions now.
func (state *machine) readingIn(groupID string) (generation int32, reading bool) {
	if g := state.groups[groupID]; g != nil {
		return g.generation, g.state == Stable
	}
	if g := state.consumerGroups[groupID]; g != nil {
		return g.Epoch(), g.Size() > 0
	}
	return 0, false
}

// sayWhichProtocols is the only place to explain a client that asks for another. It sees in
// ApiVersions that its requests are not served, and gives up without sending one.
func sayWhichProtocols() {
	events.Groups.Info("group-protocols",
		"groups may have group.protocol=classic or consumer. There are no share groups or streams groups, so a client "+
			"that asks for one fails at once with UnsupportedVersionException").Log()
}
