package consumer

import (
	"slices"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// An assignor returns the target of every subscriber, by member id. Some subscriber wants each of the topics.
type assignor func(subscribers []subscriber, topics []topic) map[string]Partitions

var assignors = map[string]assignor{"uniform": assignUniform, "range": assignRange}

// subscriber is what an assignor knows about a member.
type subscriber struct {
	id         string
	instanceID *string
	topics     map[metadata.UUID]bool
	previous   Partitions // its last target
}

type topic struct {
	id         metadata.UUID
	partitions int32
}

// chooseAssignor takes the one that most members name in group.remote.assignor, or else the broker's first.
//
// In Kafka: ConsumerGroup.preferredServerAssignor.
func (g *Group) chooseAssignor() string {
	chosen := g.Config.ConsumerAssignors[0]
	for _, name := range g.Config.ConsumerAssignors {
		if g.subscriptions.assignors[name] > g.subscriptions.assignors[chosen] {
			chosen = name
		}
	}
	return chosen
}

func (g *Group) settings() config.Group { return g.Config.Group(g.Image(), g.ID) }

// assignedRecently does not wait for a time that is ahead, as one from another broker's clock may be.
//
// However short the interval, it also waits until the last target is stored. No member has
// heard of that one yet, and a thousand joins would otherwise cost a thousand assignments.
func (g *Group) assignedRecently(now time.Time) bool {
	if g.journal.written < g.journal.lastTarget {
		return true
	}
	return !now.Before(g.assignedAt) && now.Before(g.assignedAt.Add(g.settings().AssignmentInterval))
}

// subscribers returns the members in order of id. Most groups have one subscription, which is looked up once.
func (g *Group) subscribers() []subscriber {
	subscribers := make([]subscriber, 0, len(g.members))
	var last *member
	var topics map[metadata.UUID]bool
	for _, m := range g.sortedMembers() {
		if last == nil || m.Regex != last.Regex || !slices.Equal(m.Topics, last.Topics) {
			topics = g.subscribedTopicsOf(m)
		}
		last = m
		subscribers = append(subscribers, subscriber{m.ID, m.InstanceID, topics, m.target})
	}
	return subscribers
}

// keep starts each draft with what is left of its previous target, and returns the partitions that nobody keeps.
func keep(subscribers []subscriber, topics []topic) (drafts byLoad, unowned []Partition) {
	keepers := map[metadata.UUID][]*draft{} // for each partition of each topic
	for _, t := range topics {
		keepers[t.id] = make([]*draft, t.partitions)
	}
	for _, s := range subscribers {
		d := &draft{subscriber: s, partitions: make([]Partition, 0, len(s.previous))}
		for p := range s.previous {
			ofTopic := keepers[p.TopicID]
			exists := p.Index >= 0 && int(p.Index) < len(ofTopic)
			if exists && s.topics[p.TopicID] {
				ofTopic[p.Index] = d
			}
		}
		drafts = append(drafts, d)
	}
	for _, t := range topics {
		for index, d := range keepers[t.id] {
			p := Partition{t.id, int32(index)}
			if d == nil {
				unowned = append(unowned, p)
			} else {
				d.partitions = append(d.partitions, p)
			}
		}
	}
	return drafts, unowned
}

func (drafts byLoad) targets() map[string]Partitions {
	targets := make(map[string]Partitions, len(drafts))
	for _, d := range drafts {
		targets[d.id] = d.target()
	}
	return targets
}

// target makes no new set for a member that has what it had, as nearly all of a large group do.
func (d *draft) target() Partitions {
	isNew := func(p Partition) bool { return !d.previous[p] }
	if d.previous == nil || len(d.partitions) != len(d.previous) || slices.ContainsFunc(d.partitions, isNew) {
		return NewPartitions(d.partitions...)
	}
	return d.previous
}

// settleIfEmpty needs no assignor for a group with no members. Whoever comes next is assigned at once.
func (g *Group) settleIfEmpty() {
	if len(g.members) == 0 {
		g.assignmentEpoch = g.epoch
		g.assignedAt = time.Time{}
		g.journal.lastTarget = 0
		g.storeAssignmentEpoch()
	}
}
