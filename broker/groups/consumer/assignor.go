package consumer

import (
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
func (g *Group) assignedRecently(now time.Time) bool {
	return !now.Before(g.assignedAt) && now.Before(g.assignedAt.Add(g.settings().AssignmentInterval))
}

// subscribers returns the members in order of id.
func (g *Group) subscribers() (subscribers []subscriber) {
	for _, m := range g.sortedMembers() {
		subscribers = append(subscribers, subscriber{m.ID, m.InstanceID, g.subscribedTopicsOf(m), m.target})
	}
	return subscribers
}

// keep starts each draft with what is left of its previous target, and returns the partitions that nobody keeps.
func keep(subscribers []subscriber, topics []topic) (drafts byLoad, unowned []Partition) {
	all := allPartitions(topics)
	free := NewPartitions(all...)
	for _, s := range subscribers {
		d := &draft{id: s.id, topics: s.topics}
		for _, p := range s.previous.sorted() {
			if free[p] && s.topics[p.TopicID] {
				delete(free, p)
				d.partitions = append(d.partitions, p)
			}
		}
		drafts = append(drafts, d)
	}
	for _, p := range all {
		if free[p] {
			unowned = append(unowned, p)
		}
	}
	return drafts, unowned
}

func allPartitions(topics []topic) (all []Partition) {
	for _, t := range topics {
		for index := range t.partitions {
			all = append(all, Partition{t.id, index})
		}
	}
	return all
}

func (drafts byLoad) targets() map[string]Partitions {
	targets := map[string]Partitions{}
	for _, d := range drafts {
		targets[d.id] = NewPartitions(d.partitions...)
	}
	return targets
}

// settleIfEmpty needs no assignor for a group with no members. Whoever comes next is assigned at once.
func (g *Group) settleIfEmpty() {
	if len(g.members) == 0 {
		g.assignmentEpoch = g.epoch
		g.assignedAt = time.Time{}
		g.storeAssignmentEpoch()
	}
}
