//go:build parity

package parity

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// consumer returns the only member of a new group of the consumer protocol. It reads both partitions of plain.
func (s *script) consumer() *harness.Consumer { return s.settled(nil) }

func (s *script) staticConsumer() *harness.Consumer { return s.settled(new("static")) }

func (s *script) settled(instanceID *string) *harness.Consumer {
	c := s.Consumer(s.group(), plain, "first")
	c.InstanceID = instanceID
	c.AwaitPartitions(2)
	c.Follow()
	return c
}

func (s *script) emptyConsumerGroup() string {
	c := s.consumer()
	c.Leave()
	return c.Group
}

// askInConsumerGroup sends a request of the classic protocol, or a commit, to the other kind of group.
func (s *script) askInConsumerGroup(fields with) {
	newer := s.consumer()
	classic := s.Member(newer.Group, plain)
	harness.OK(s.T, classic.BeginJoin()().ErrorCode)
	for name, member := range map[string]with{"a new member": as(newer.Member), "a classic member": as(classic)} {
		member = fields.and(member)
		generation := member["Generation"].(int32)
		s.ask("the consumer protocol, "+name, member)
		s.ask("the consumer protocol, "+name+" of an old epoch", member.and(with{"Generation": generation - 1}))
		s.ask("the consumer protocol, "+name+" of a later epoch", member.and(with{"Generation": generation + 1}))
		s.ask("the consumer protocol, "+name+" with an unknown instance", member.and(with{"InstanceID": "nobody"}))
	}
	outsider := fields.and(with{"Group": newer.Group, "Generation": -1})
	s.ask("the consumer protocol, an outsider", outsider)
	s.ask("the consumer protocol, an outsider in an empty group", outsider.and(with{"Group": s.emptyConsumerGroup()}))
}

func consumerGroupHeartbeat(s *script) {
	join := func(more with) with {
		return with{
			"Group": s.group(), "MemberID": "second", "RebalanceTimeoutMillis": harness.PatienceMillis,
			"SubscribedTopicNames": plain, "Topics": list{},
		}.and(more)
	}
	for name, fields := range map[string]with{
		"good": nil, "a missing topic": {"SubscribedTopicNames": missing}, "no topics": {"SubscribedTopicNames": list{}},
		"an illegal topic": {"SubscribedTopicNames": illegal}, "a static member": {"InstanceID": "static"},
		"an empty instance id": {"InstanceID": ""}, "an empty rack": {"RackID": " "}, "no timeout": {"RebalanceTimeoutMillis": -1},
		"partitions of its own": {"Topics": with{"TopicID": s.topicIDs[plain], "Partitions": 0}}, "epoch -3": {"MemberEpoch": -3},
		"epoch -2 with no instance": {"MemberEpoch": -2}, "range": {"ServerAssignor": "range"}, "an unknown assignor": {"ServerAssignor": "odd"},
		"a bad expression": {"SubscribedTopicRegex": "("}, "a later epoch in a new group": {"MemberEpoch": 3},
		"leaving a new group": {"MemberEpoch": -1},
	} {
		s.ask(name, join(fields))
	}
	s.ask("no subscription", with{"Group": s.group(), "MemberID": "second", "RebalanceTimeoutMillis": 1000, "Topics": list{}})
	s.ask("no partitions", with{"Group": s.group(), "MemberID": "second", "RebalanceTimeoutMillis": 1000, "SubscribedTopicNames": plain})
	s.ask("no group id", join(with{"Group": ""}))
	s.ask("another broker's group", join(with{"Group": otherGroup}))
	if s.version >= 1 {
		s.ask("no member id", join(with{"MemberID": ""}))
	}

	c := s.consumer()
	first := with{"Group": c.Group, "MemberID": c.ID, "MemberEpoch": c.Epoch}
	owning := func(partitions any) with {
		return first.and(with{"Topics": with{"TopicID": s.topicIDs[plain], "Partitions": partitions}})
	}
	s.ask("nothing new", first)
	s.ask("every field", join(owning(list{0, 1})))
	s.ask("a greater epoch", first.and(with{"MemberEpoch": c.Epoch + 1}))
	s.ask("an unknown member", first.and(with{"MemberID": "nobody"}))
	s.ask("an unknown instance", first.and(with{"InstanceID": "nobody"}))
	s.ask("joining again", join(with{"Group": c.Group, "MemberID": c.ID}))
	s.ask("1: a second member", join(with{"Group": c.Group}))
	s.ask("2: the first is told", first)
	s.ask("3: it still has both", owning(list{0, 1}))
	s.ask("4: it lets go", owning(0))
	s.ask("5: the previous epoch, and nothing said", first)
	s.ask("5: the previous epoch, and too much", owning(list{0, 1}))
	s.ask("5: the previous epoch", owning(0))
	second := with{"Group": c.Group, "MemberID": "second", "MemberEpoch": c.Epoch + 1}
	s.ask("6: the second gets it", second)
	s.ask("7: another assignor", second.and(with{"ServerAssignor": "range"}))
	s.ask("8: it leaves", second.and(with{"MemberEpoch": -1}))
	s.ask("9: again", second.and(with{"MemberEpoch": -1}))

	c = s.staticConsumer()
	static := with{"Group": c.Group, "InstanceID": "static"}
	s.ask("an instance in use", join(static))
	s.ask("a static member that joins again", join(static.and(with{"MemberID": c.ID})))
	s.ask("a fenced instance", join(static.and(with{"MemberEpoch": c.Epoch})))
	s.ask("a static member closes", static.and(with{"MemberID": c.ID, "MemberEpoch": -2}))
	s.ask("its next process", join(static))
	s.ask("it leaves for good", static.and(with{"MemberID": "second", "MemberEpoch": -1}))

	s.ask("a classic group", join(with{"Group": s.stable(nil).Group}))
	s.ask("a classic group, at a later epoch", join(with{"Group": s.stable(nil).Group, "MemberEpoch": 1}))
	s.ask("an empty classic group", join(with{"Group": s.empty()}))
	s.ask("an empty group", join(with{"Group": s.emptyConsumerGroup()}))
	s.ask("a static classic member", join(with{"Group": s.stable(new("static")).Group, "InstanceID": "static"}))
}

func consumerGroupDescribe(s *script) {
	c := s.staticConsumer()
	s.ask("good", with{"Groups": c.Group})
	s.ask("with operations", with{"Groups": list{c.Group, unknownGroup, otherGroup}, "IncludeAuthorizedOperations": true})
	second := s.Consumer(c.Group, plain, "second")
	second.Assignor = new("range")
	harness.OK(s.T, second.Heartbeat())
	harness.OK(s.T, c.Heartbeat())
	s.ask("during a hand-over", with{"Groups": c.Group})
	c.Leave()
	s.ask("a static member that has closed", with{"Groups": c.Group})

	classic := s.stable(nil)
	s.ask("a classic group", with{"Groups": classic.Group})
	newer := s.Consumer(classic.Group, plain, "second")
	harness.OK(s.T, newer.Heartbeat())
	s.ask("both protocols", with{"Groups": classic.Group})
	newer.Leave()
	s.ask("classic again", with{"Groups": classic.Group})
	s.note("what it is then", harness.Ask(s.Conn, 5, &kmsg.DescribeGroupsRequest{Groups: []string{classic.Group}}))
	s.note("what its member hears", classic.Heartbeat())

	s.ask("an empty group", with{"Groups": s.emptyConsumerGroup()})
	s.ask("nothing", with{})
	for name, group := range wrongGroups {
		s.ask(name, with{"Groups": group})
	}
}
