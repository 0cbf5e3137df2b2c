package consumer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"glassbroker/broker/offsets"
)

func (g *Group) store(kind offsets.Kind, name string, value Value) {
	g.journal.add(encode(Key{kind, g.ID, name}, value))
}

func (g *Group) erase(kind offsets.Kind, name string) { g.store(kind, name, nil) }

// storeEpoch stores the group epoch, with the topics as they are in it.
func (g *Group) storeEpoch() {
	g.eraseUnusedMatches()
	g.subscriptions.hash = g.hashTopics()
	g.subscriptions.checked = unchecked // the image may have moved on in this very step
	g.store(GroupKind, "", &groupValue{g.epoch, g.subscriptions.hash})
}

func (g *Group) storeAssignmentEpoch() {
	value := &targetEpochValue{Epoch: g.assignmentEpoch}
	if !g.assignedAt.IsZero() {
		value.Timestamp = g.assignedAt.UnixMilli()
	}
	g.store(TargetEpochKind, "", value)
	if !g.assignedAt.IsZero() {
		g.journal.markTarget()
	}
}

func (g *Group) storeMember(m *member) {
	value := &memberValue{
		InstanceID: m.InstanceID, RackID: m.RackID, ClientID: m.ClientID, ClientHost: m.ClientHost, Topics: m.Topics, Regex: &m.Regex,
		RebalanceTimeout: int32(m.RebalanceTimeout.Milliseconds()), Assignor: m.Assignor,
	}
	if m.Classic != nil {
		value.Classic = &classicValue{int32(m.Classic.SessionTimeout.Milliseconds()), m.Classic.Protocols}
	}
	g.store(MemberKind, m.ID, value)
}

func (g *Group) storeTarget(m *member) { g.store(TargetKind, m.ID, &targetValue{m.target.ByTopic()}) }

func (g *Group) storeCurrent(m *member) {
	g.store(CurrentKind, m.ID, &currentValue{m.epoch, m.previousEpoch, int8(m.state), g.withEpochs(m.assigned), g.withEpochs(m.revoking)})
}

func (g *Group) withEpochs(set Partitions) (values []ownedValue) {
	for _, topic := range set.ByTopic() {
		value := ownedValue{TopicPartitions: topic}
		for _, index := range topic.Partitions {
			value.Since = append(value.Since, g.owners[Partition{topic.TopicID, index}].since)
		}
		values = append(values, value)
	}
	return values
}

// progress is what reconcile may change about a member.
type progress struct {
	epoch, previousEpoch int32
	state                MemberState
	assigned, revoking   Partitions
}

func (m *member) progress() progress {
	return progress{m.epoch, m.previousEpoch, m.state, m.assigned, m.revoking}
}

// storeProgress writes nothing for a member that has only asked again.
func (g *Group) storeProgress(m *member, before progress) {
	same := m.epoch == before.epoch && m.state == before.state &&
		maps.Equal(m.assigned, before.assigned) && maps.Equal(m.revoking, before.revoking)
	if same {
		m.previousEpoch = before.previousEpoch
		return
	}
	g.storeCurrent(m)
}

func (g *Group) storeMatch(now time.Time, regex string) {
	found := g.subscriptions.matches[regex]
	g.store(RegexKind, regex, &regexValue{found.topics, found.version, now.UnixMilli()})
}

func (g *Group) eraseUnusedMatches() {
	for _, regex := range sortedKeys(g.subscriptions.matches) {
		if g.subscriptions.regexes[regex] == 0 {
			delete(g.subscriptions.matches, regex)
			g.erase(RegexKind, regex)
		}
	}
}

func (g *Group) eraseMember(m *member) {
	g.erase(CurrentKind, m.ID)
	g.erase(TargetKind, m.ID)
	g.erase(MemberKind, m.ID)
}

func (g *Group) storeAll() {
	members := g.sortedMembers()
	for _, m := range members {
		g.storeMember(m)
	}
	g.storeEpoch()
	for _, m := range members {
		g.storeTarget(m)
	}
	g.storeAssignmentEpoch()
	for _, m := range members {
		g.storeCurrent(m)
	}
}

// Saved is the last value of each of a group's keys, as a replay finds them.
type Saved map[Key]Value

// Restore returns the group that an earlier coordinator stored. Every member has the epoch and
// the partitions that it had, so none notices more than a new address. Their time starts afresh.
func Restore(host Host, now time.Time, id string, saved Saved) *Group {
	g := NewGroup(host, id)
	keys := slices.SortedFunc(maps.Keys(saved), func(a, b Key) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	for _, key := range keys { // by kind, so a member's profile comes before its partitions
		g.restore(key, saved[key])
	}
	for _, m := range g.members {
		g.renewSession(now, m)
		if len(m.revoking) > 0 {
			g.expect(now, m)
		}
	}
	// The replay has read past the high watermark. The first response waits for this record,
	// and so for all before it.
	g.store(GroupKind, "", &groupValue{g.epoch, g.subscriptions.hash})
	return g
}

func (g *Group) restore(key Key, value Value) {
	m := g.members[key.Name]
	switch v := value.(type) {
	case *groupValue:
		g.epoch = v.Epoch
		g.subscriptions.hash = v.MetadataHash
	case *memberValue:
		g.enrol(&member{ID: key.Name, Profile: v.profile(), assigned: NewPartitions()})
	case *targetEpochValue:
		g.assignmentEpoch = v.Epoch
		g.assignedAt = time.UnixMilli(v.Timestamp)
	case *targetValue:
		if m != nil {
			m.target = NewPartitions()
			for _, topic := range v.Topics {
				m.target.Add(topic.TopicID, topic.Partitions)
			}
		}
	case *currentValue:
		if m != nil {
			m.epoch = v.Epoch
			m.previousEpoch = v.PreviousEpoch
			m.state = MemberState(v.State)
			m.assigned = g.restoreOwned(m, v.Assigned)
			m.revoking = g.restoreOwned(m, v.Revoking)
		}
	case *regexValue:
		g.subscriptions.matches[key.Name] = &match{topics: v.Topics, version: unchecked}
	}
}

func (v *memberValue) profile() Profile {
	p := Profile{}.with(Changes{
		InstanceID: v.InstanceID, RackID: v.RackID, ClientID: v.ClientID, ClientHost: v.ClientHost, Topics: v.Topics, Regex: v.Regex,
		Assignor: v.Assignor, RebalanceTimeout: new(time.Duration(v.RebalanceTimeout) * time.Millisecond),
	})
	if v.Classic != nil && len(v.Classic.Protocols) > 0 {
		p.Classic = &Classic{time.Duration(v.Classic.SessionTimeout) * time.Millisecond, v.Classic.Protocols}
	}
	return p
}

func (g *Group) restoreOwned(m *member, values []ownedValue) Partitions {
	set := NewPartitions()
	for _, value := range values {
		for i, index := range value.Partitions {
			p := Partition{value.TopicID, index}
			since := max(m.epoch, 0)
			if i < len(value.Since) {
				since = value.Since[i]
			}
			set[p] = true
			g.owners[p] = owner{member: m, since: since}
		}
	}
	return set
}
