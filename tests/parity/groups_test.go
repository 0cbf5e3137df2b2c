//go:build parity

package parity

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/coordinator"
	"glassbroker/tests/harness"
)

// Broker 1 coordinates unknownGroup, which never exists, and broker 2 otherGroup.
const (
	unknownGroup = "b"
	otherGroup   = "a"
)

var wrongGroups = map[string]string{"an unknown group": unknownGroup, "another broker's group": otherGroup, "no group id": ""}

// group returns a new name for a group that broker 1 coordinates.
func (s *script) group() string {
	name := s.fresh()
	if coordinator.PartitionFor(name, 2) != 0 {
		name = strings.Replace(name, "new-", "new-111", 1) // three odd characters turn an odd hash into an even one
	}
	return name
}

// stable returns the only member of a new group, which has committed offset 3.
func (s *script) stable(instanceID *string) *harness.Member {
	m := s.Member(s.group(), plain)
	m.InstanceID = instanceID
	m.Settle()
	harness.OK(s.T, m.Commit(0, 3))
	return m
}

// empty returns a new group with that commit and no member.
func (s *script) empty() string {
	m := s.stable(nil)
	m.Leave()
	return m.Group
}

func as(m *harness.Member) with {
	return with{"Group": m.Group, "MemberID": m.ID, "InstanceID": m.InstanceID, "Generation": m.Generation}
}

// askAsMembers sends a request from a member, and from all who only claim to be one.
func (s *script) askAsMembers(fields with) {
	member, static := fields.and(as(s.stable(nil))), fields.and(as(s.stable(new("static"))))
	s.ask("good", member)
	s.ask("an old generation", member.and(with{"Generation": 0}))
	s.ask("a later generation", member.and(with{"Generation": 9}))
	s.ask("no generation", member.and(with{"Generation": -1}))
	s.ask("an unknown member", member.and(with{"MemberID": "nobody"}))
	s.ask("no member id", member.and(with{"MemberID": ""}))
	s.ask("an unknown instance", member.and(with{"InstanceID": "nobody"}))
	s.ask("a static member", static)
	s.ask("a fenced instance", static.and(with{"MemberID": "nobody"}))
	s.ask("an empty group", member.and(with{"Group": s.empty()}))
	for name, group := range wrongGroups {
		s.ask(name, member.and(with{"Group": group}))
	}
	joined := s.Member(s.group(), plain)
	harness.OK(s.T, joined.BeginJoin()().ErrorCode)
	s.ask("before the assignment", fields.and(as(joined)))
	s.askInConsumerGroup(fields)
}

func findCoordinator(s *script) {
	of := func(key string) with { return with{"CoordinatorKey": key, "CoordinatorKeys": key} }
	for name, group := range wrongGroups {
		s.ask(name, of(group))
	}
	s.ask("an unknown type", of("a").and(with{"CoordinatorType": 9}))
	s.ask("a transactional id", of("a").and(with{"CoordinatorType": 1}))
	s.ask("a share group", of("a").and(with{"CoordinatorType": 2}))
	s.ask("several", with{"CoordinatorKeys": list{"a", "b", "a"}})
	s.ask("nothing", with{})
}

func joinGroup(s *script) {
	protocol := with{"Name": "range", "Metadata": (&kmsg.ConsumerMemberMetadata{Topics: []string{plain}}).AppendTo(nil)}
	join := func(more with) with {
		return with{
			"Group": s.group(), "ProtocolType": "consumer", "Protocols": protocol,
			"SessionTimeoutMillis": 4 * harness.PatienceMillis, "RebalanceTimeoutMillis": harness.PatienceMillis,
		}.and(more)
	}
	s.ask("good", join(nil))
	s.ask("a static member", join(with{"InstanceID": "static"}))
	s.ask("no group id", join(with{"Group": ""}))
	s.ask("another broker's group", join(with{"Group": otherGroup}))
	s.ask("a member of an unknown group", join(with{"MemberID": "nobody"}))
	s.ask("a short session", join(with{"SessionTimeoutMillis": 1}))
	s.ask("a long session", join(with{"SessionTimeoutMillis": 1 << 30}))
	s.ask("no protocols", join(with{"Protocols": list{}}))
	s.ask("no protocol type", join(with{"ProtocolType": ""}))
	s.ask("an empty instance id", join(with{"InstanceID": ""}))

	m := s.stable(nil)
	s.ask("an unknown member", join(with{"Group": m.Group, "MemberID": "nobody"}))
	s.ask("another protocol type", join(with{"Group": m.Group, "ProtocolType": "connect"}))
	s.ask("another protocol", join(with{"Group": m.Group, "Protocols": protocol.and(with{"Name": "sticky"})}))
	s.ask("the leader again", join(with{"Group": m.Group, "MemberID": m.ID}))
	s.ask("a group of the consumer protocol", join(with{"Group": s.consumer().Group, "MemberID": "classic"}))
	s.ask("a group of the consumer protocol, for an id", join(with{"Group": s.consumer().Group, "Protocols": protocol.and(with{"Name": "sticky"})}))
	s.ask("a group of the consumer protocol, as a worker", join(with{"Group": s.consumer().Group, "ProtocolType": "connect"}))
	s.ask("an empty group of the consumer protocol", join(with{"Group": s.emptyConsumerGroup()}))
	if s.version >= 5 {
		static := with{"Group": s.stable(new("static")).Group, "InstanceID": "static"}
		s.ask("a fenced instance", join(static.and(with{"MemberID": "nobody"})))
		s.ask("a static member that restarts", join(static))
	}
}

func syncGroup(s *script) {
	s.askAsMembers(with{"ProtocolType": "consumer", "Protocol": "range"})
	member := as(s.stable(nil))
	s.ask("another protocol type", member.and(with{"ProtocolType": "connect", "Protocol": "range"}))
	s.ask("another protocol", member.and(with{"ProtocolType": "consumer", "Protocol": "sticky"}))
	s.ask("no protocol", member)
}

func heartbeat(s *script) { s.askAsMembers(with{}) }

func leaveGroup(s *script) {
	leave := func(group, id string, instanceID any) with {
		return with{"Group": group, "MemberID": id, "Members": with{"MemberID": id, "InstanceID": instanceID}}
	}
	m, static := s.stable(nil), s.stable(new("static"))
	s.ask("an unknown member", leave(m.Group, "nobody", nil))
	s.ask("an unknown instance", leave(m.Group, "", "nobody"))
	s.ask("nobody", with{"Group": m.Group})
	s.ask("good", leave(m.Group, m.ID, nil))
	s.ask("again", leave(m.Group, m.ID, nil))
	s.ask("a fenced instance", leave(static.Group, "nobody", "static"))
	s.ask("by instance id", leave(static.Group, "", "static"))
	newer, newerStatic := s.consumer(), s.staticConsumer()
	s.ask("a member of the consumer protocol", leave(newer.Group, newer.ID, nil))
	s.ask("a member of the consumer protocol, by instance id", leave(newerStatic.Group, "", "static"))
	for name, group := range wrongGroups {
		s.ask(name, leave(group, "nobody", nil))
	}
}

func offsetCommit(s *script) {
	commit := func(topic string, partitions any) with {
		return with{"Topics": s.named(topic).and(with{"Partitions": partitions})}
	}
	offset := with{"Offset": 4, "LeaderEpoch": 0, "Metadata": "text"}
	s.askAsMembers(commit(plain, offset))
	outsider := with{"Group": s.group()}
	s.ask("an outsider", outsider.and(commit(plain, offset)))
	s.note("what it committed", harness.Ask(s.Conn, 7, &kmsg.OffsetFetchRequest{Group: outsider["Group"].(string)}))
	s.ask("an outsider, in a group with members", commit(plain, offset).and(with{"Group": s.stable(nil).Group}))
	s.ask("a negative offset", outsider.and(commit(plain, with{"Offset": -5})))
	s.ask("long metadata", outsider.and(commit(plain, with{"Metadata": strings.Repeat("x", 5000)})))
	s.ask("a partition twice", outsider.and(commit(plain, list{offset, offset})))
	s.ask("no partitions", outsider.and(commit(plain, list{})))
	s.ask("nothing", outsider)
	for name, at := range wrongPlaces {
		s.ask(name, outsider.and(commit(at.topic, with{"Partition": at.partition})))
	}
}

func offsetFetch(s *script) {
	of := func(group, topic string, partitions any) with {
		return with{
			"Group": group, "Topics": with{"Topic": topic, "Partitions": partitions},
			"Groups": with{"Group": group, "Topics": s.named(topic).and(with{"Partitions": partitions})},
		}
	}
	group := s.stable(nil).Group
	s.ask("good", of(group, plain, list{0, 1}))
	s.ask("stable", of(group, plain, 0).and(with{"RequireStable": true}))
	s.ask("a partition twice", of(group, plain, list{0, 0}))
	s.ask("no topics", with{"Group": group, "Topics": list{}, "Groups": with{"Group": group, "Topics": list{}}})
	for name, at := range wrongPlaces {
		s.ask(name, of(group, at.topic, at.partition))
	}
	for name, group := range wrongGroups {
		s.ask(name, of(group, plain, 0))
	}
	if s.version >= 2 {
		s.ask("everything", with{"Group": group, "Groups": with{"Group": group}})
		s.ask("everything of an unknown group", with{"Group": unknownGroup, "Groups": with{"Group": unknownGroup}})
	}
	if s.version >= 8 {
		s.ask("a member id", with{"Groups": with{"Group": group, "MemberID": "nobody", "MemberEpoch": 5}})
		newer := s.consumer()
		for name, member := range map[string]with{
			"a member": {"MemberID": newer.ID, "MemberEpoch": newer.Epoch}, "an old epoch": {"MemberID": newer.ID, "MemberEpoch": newer.Epoch - 1},
			"a stranger": {"MemberID": "nobody", "MemberEpoch": newer.Epoch}, "a tool": {}, "an epoch alone": {"MemberEpoch": newer.Epoch},
		} {
			s.ask("the consumer protocol, "+name, with{"Groups": member.and(with{"Group": newer.Group})})
		}
		s.ask("a group twice", with{"Groups": list{with{"Group": group}, with{"Group": group}}})
		s.ask("nothing", with{})
	}
}

func offsetDelete(s *script) {
	of := func(group, topic string, partition int) with {
		return with{"Group": group, "Topics": with{"Topic": topic, "Partitions": with{"Partition": partition}}}
	}
	group, busy := s.empty(), s.stable(nil).Group
	s.ask("good", of(group, plain, 0))
	s.ask("nothing committed", of(group, plain, 1))
	s.ask("a topic that is being read", of(busy, plain, 0))
	s.ask("a topic that is not", of(busy, followed, 0))
	s.ask("a topic that the consumer protocol reads", of(s.consumer().Group, plain, 0))
	s.ask("a topic that it does not", of(s.consumer().Group, followed, 0))
	s.ask("nothing", with{"Group": group})
	for name, at := range wrongPlaces {
		s.ask(name, of(group, at.topic, at.partition))
	}
	for name, group := range wrongGroups {
		s.ask(name, of(group, plain, 0))
	}
}

func describeGroups(s *script) {
	group, joined := s.stable(new("static")).Group, s.Member(s.group(), plain)
	harness.OK(s.T, joined.BeginJoin()().ErrorCode)
	s.ask("good", with{"Groups": group})
	s.ask("with operations", with{"Groups": list{group, unknownGroup, otherGroup}, "IncludeAuthorizedOperations": true})
	s.ask("an empty group", with{"Groups": s.empty()})
	s.ask("a group of the consumer protocol", with{"Groups": s.consumer().Group})
	s.ask("before the assignment", with{"Groups": joined.Group})
	s.ask("a group twice", with{"Groups": list{group, group}})
	s.ask("nothing", with{})
	for name, group := range wrongGroups {
		s.ask(name, with{"Groups": group})
	}
}

func listGroups(s *script) {
	outsider := s.Member(s.group(), plain)
	harness.OK(s.T, outsider.Commit(0, 1))
	ours := []string{s.stable(nil).Group, s.empty(), outsider.Group, s.consumer().Group, s.emptyConsumerGroup()}
	for name, request := range map[string]*kmsg.ListGroupsRequest{
		"everything":       {},
		"by state":         {StatesFilter: []string{"stable", " Dead "}},
		"an unknown state": {StatesFilter: []string{"asleep"}},
		"by type":          {TypesFilter: []string{"Classic"}},
		"another type":     {TypesFilter: []string{"consumer", "share"}},
		"an unknown type":  {TypesFilter: []string{"odd"}},
	} {
		response := harness.Ask(s.Conn, s.version, request)
		// The groups of other cases change as their sessions end.
		response.Groups = slices.DeleteFunc(response.Groups, func(g kmsg.ListGroupsResponseGroup) bool {
			return !slices.Contains(ours, g.Group)
		})
		s.note(name, response)
	}
}

func deleteGroups(s *script) {
	group, twice := s.empty(), s.empty()
	s.ask("good", with{"Groups": group})
	s.ask("again", with{"Groups": group})
	s.ask("a group with members", with{"Groups": s.stable(nil).Group})
	s.ask("a group of the consumer protocol", with{"Groups": s.consumer().Group})
	s.ask("an empty one", with{"Groups": s.emptyConsumerGroup()})
	s.ask("a group twice", with{"Groups": list{twice, twice}})
	s.ask("nothing", with{})
	for name, group := range wrongGroups {
		s.ask(name, with{"Groups": group})
	}
}
