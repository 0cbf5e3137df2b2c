//go:build parity

package parity

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func (s *script) askController(name string, fields with) {
	s.askAt(s.nodes.Controllers[0].ControllerAddress, name+", at the controller", fields)
}

func apiVersions(s *script) {
	good := with{"ClientSoftwareName": "parity", "ClientSoftwareVersion": "1.0"}
	s.ask("good", good)
	s.askController("good", good)
	if s.version >= 3 {
		s.ask("a bad name", good.and(with{"ClientSoftwareName": "two words"}))
		s.ask("no version", good.and(with{"ClientSoftwareVersion": ""}))
	}
	if s.version >= 5 {
		s.ask("good, with ids", good.and(with{"ClusterID": s.clusterID, "NodeID": 1}))
		s.ask("another node", good.and(with{"ClusterID": s.clusterID, "NodeID": 2}))
		s.ask("another cluster", good.and(with{"ClusterID": "another", "NodeID": 1}))
		s.ask("only a node", good.and(with{"NodeID": 1}))
		s.askController("another cluster", good.and(with{"ClusterID": "another", "NodeID": 1}))
	}
}

func metadata(s *script) {
	of := func(topics ...string) with {
		wanted := list{}
		for _, topic := range topics {
			wanted = append(wanted, with{"Topic": topic})
		}
		return with{"Topics": wanted}
	}
	s.ask("good", of(plain, followed, offsets))
	s.ask("a topic twice", of(plain, plain))
	s.ask("an illegal name", of(illegal, "", ".."))
	s.ask("automatic creation", of(s.fresh(), illegal).and(with{"AllowAutoTopicCreation": true}))
	operations := with{"IncludeTopicAuthorizedOperations": true, "IncludeClusterAuthorizedOperations": true}
	s.ask("with operations", of(plain, illegal).and(operations))
	if s.version >= 1 {
		s.ask("nothing", of())
	}
	if s.version >= 4 {
		s.ask("an unknown topic", of(missing).and(operations))
	}
	if s.version >= 10 {
		byID := with{"TopicID": s.topicIDs[plain]}
		s.ask("by id", with{"Topics": byID})
		s.ask("an unknown id", with{"Topics": with{"TopicID": unknownID}}.and(operations))
		s.ask("an id and another name", with{"Topics": byID.and(with{"Topic": followed})})
		s.ask("one by id and one by name", with{"Topics": list{byID, with{"Topic": followed}}})
		s.ask("neither name nor id", with{"Topics": with{}})
	}
	all := harness.Ask(s.Conn, s.version, &kmsg.MetadataRequest{})
	all.Topics = slices.DeleteFunc(all.Topics, func(topic kmsg.MetadataResponseTopic) bool { return !isFixture(*topic.Topic) })
	s.note("everything", all)
}

func isFixture(topic string) bool {
	return slices.Contains([]string{plain, followed, elsewhere, offsets}, topic)
}

func describeCluster(s *script) {
	s.ask("good", with{})
	s.ask("with operations", with{"IncludeClusterAuthorizedOperations": true, "IncludeFencedBrokers": true})
	s.ask("controllers", with{"EndpointType": 2, "IncludeClusterAuthorizedOperations": true})
	s.ask("an unknown type", with{"EndpointType": 9})
	s.askController("controllers", with{"EndpointType": 2, "IncludeClusterAuthorizedOperations": true})
	s.askController("brokers", with{})
}

func describeQuorum(s *script) {
	of := func(topic string, partitions any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	const log = "__cluster_metadata"
	s.ask("good", of(log, with{}))
	s.askController("good", of(log, with{}))
	s.ask("another topic", of(plain, with{}))
	s.ask("another partition", of(log, with{"Partition": 1}))
	s.ask("a partition twice", of(log, list{with{}, with{}}))
	s.ask("nothing", with{})
}

func describeTopicPartitions(s *script) {
	both := with{"Topics": list{with{"Topic": plain}, with{"Topic": followed}}}
	cursor := func(topic string, partition int) with {
		return with{"Cursor": with{"Topic": topic, "Partition": partition}}
	}
	s.ask("good", both)
	s.ask("an internal topic", with{"Topics": with{"Topic": offsets}})
	s.ask("an unknown topic", with{"Topics": with{"Topic": missing}})
	s.ask("an illegal name", with{"Topics": with{"Topic": illegal}})
	s.ask("a topic twice", with{"Topics": list{with{"Topic": plain}, with{"Topic": plain}}})
	s.ask("a page that ends with a topic", both.and(with{"ResponsePartitionLimit": 1}))
	s.ask("a page that ends inside one", both.and(with{"ResponsePartitionLimit": 2}))
	s.ask("a page of none", both.and(with{"ResponsePartitionLimit": 0}))
	s.ask("the next page", both.and(cursor(plain, 1)))
	s.ask("a cursor past the end", both.and(cursor(plain, 9)))
	s.ask("a negative cursor", both.and(cursor(plain, -1)))
	s.ask("a cursor in another topic", both.and(cursor(elsewhere, 0)))
	s.ask("everything, from a cursor", cursor(plain, 0))
}

func createTopics(s *script) {
	topic := func(more with) with {
		return with{"Topic": s.fresh(), "NumPartitions": 2, "ReplicationFactor": 1}.and(more)
	}
	placed := func(assignments ...any) with {
		return with{"NumPartitions": -1, "ReplicationFactor": -1, "ReplicaAssignment": list(assignments)}
	}
	setting := func(name string, value any) with { return with{"Configs": with{"Name": name, "Value": value}} }
	s.ask("good", with{"Topics": topic(setting("retention.ms", "5000000"))})
	s.ask("only validated", with{"Topics": topic(nil), "ValidateOnly": true})
	s.ask("nothing", with{})
	twice := topic(nil)
	s.ask("a topic twice", with{"Topics": list{twice, twice}})
	dotted := s.create(s.fresh()+".x", [][]int32{{1}})
	s.ask("a colliding name", with{"Topics": topic(with{"Topic": strings.ReplaceAll(dotted, ".", "_")})})
	for _, c := range []struct {
		name   string
		fields with
	}{
		{"the defaults", with{"NumPartitions": -1, "ReplicationFactor": -1}},
		{"placed", placed(with{"Replicas": list{2, 1}})},
		{"it exists", with{"Topic": plain}},
		{"an illegal name", with{"Topic": illegal}},
		{"no name", with{"Topic": ""}},
		{"a long name", with{"Topic": strings.Repeat("x", 250)}},
		{"the metadata log", with{"Topic": "__cluster_metadata"}},
		{"no partitions", with{"NumPartitions": 0}},
		{"too many partitions", with{"NumPartitions": 1_000_000}},
		{"no replicas", with{"ReplicationFactor": 0}},
		{"too many replicas", with{"ReplicationFactor": 3}},
		{"placed and counted", with{"ReplicaAssignment": with{"Replicas": 1}}},
		{"placed on an unknown broker", placed(with{"Replicas": 9})},
		{"placed twice on one broker", placed(with{"Replicas": list{1, 1}})},
		{"placed nowhere", placed(with{})},
		{"placed unevenly", placed(with{"Replicas": 1}, with{"Partition": 1, "Replicas": list{1, 2}})},
		{"placed with a gap", placed(with{"Partition": 1, "Replicas": 1})},
		{"an unknown setting", setting("no.such.setting", "1")},
		{"a bad value", setting("retention.ms", "soon")},
		{"a null value", setting("retention.ms", nil)},
	} {
		s.ask(c.name, with{"Topics": topic(c.fields)})
	}
}

func deleteTopics(s *script) {
	byName := func(names ...string) with {
		old, topics := list{}, list{}
		for _, name := range names {
			old, topics = append(old, name), append(topics, with{"Topic": name})
		}
		return with{"TopicNames": old, "Topics": topics}
	}
	topic := s.topic()
	s.ask("a topic twice", byName(topic, topic))
	if s.version >= 6 {
		byID := with{"TopicID": s.topicIDs[topic]}
		s.ask("a name and an id", with{"Topics": s.named(topic)})
		s.ask("neither name nor id", with{"Topics": with{}})
		s.ask("an id twice", with{"Topics": list{byID, byID}})
		s.ask("by name and again by id", with{"Topics": list{byID, with{"Topic": topic}}})
		s.ask("an unknown id", with{"Topics": with{"TopicID": unknownID}})
		s.ask("by id", with{"Topics": with{"TopicID": s.topicIDs[s.topic()]}})
	}
	s.ask("good", byName(topic))
	s.ask("an unknown topic", byName(missing))
	s.ask("an illegal name", byName(illegal))
	s.ask("nothing", byName())
}

func createPartitions(s *script) {
	topic := s.topic()
	grow := func(count int, assignment any) with {
		return with{"Topic": topic, "Count": count, "Assignment": assignment}
	}
	s.ask("only validated", with{"Topics": grow(9, nil), "ValidateOnly": true})
	s.ask("an internal topic", with{"Topics": with{"Topic": offsets, "Count": 3}, "ValidateOnly": true})
	for name, topics := range map[string]any{
		"as many":               grow(1, nil),
		"fewer":                 grow(0, nil),
		"too many":              grow(1_000_000, nil),
		"an empty assignment":   grow(2, list{}),
		"too few assignments":   grow(3, with{"Replicas": 1}),
		"no replicas":           grow(2, with{}),
		"an unknown broker":     grow(2, with{"Replicas": 9}),
		"another replica count": grow(2, with{"Replicas": list{1, 2}}),
		"a topic twice":         list{grow(2, nil), grow(2, nil)},
		"an unknown topic":      with{"Topic": missing, "Count": 2},
		"an illegal name":       with{"Topic": illegal, "Count": 2},
		"nothing":               list{},
	} {
		s.ask(name, with{"Topics": topics})
	}
	s.ask("good", with{"Topics": grow(2, with{"Replicas": 2})})
	s.settle()
	s.note("what it made", s.Metadata(topic).Topics)
}

func electLeaders(s *script) {
	in := func(topic string, partitions any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	topic := s.create(s.fresh(), [][]int32{{1, 2}})
	harness.OK(s.T, s.Reassign(topic, 0, []int32{2, 1}).ErrorCode)
	s.ask("good", in(topic, 0))
	s.settle()
	s.note("who leads", s.Partition(topic, 0).Leader)
	s.ask("not needed", in(plain, 0))
	s.ask("unclean, and not needed", in(plain, 0).and(with{"ElectionType": 1}))
	s.ask("an unknown type", in(plain, 0).and(with{"ElectionType": 9}))
	s.ask("a partition twice", in(plain, list{0, 0}))
	s.ask("nothing", with{"Topics": list{}})
	for name, at := range wrongPlaces {
		s.ask(name, in(at.topic, at.partition))
	}
	all := harness.Ask(s.Conn, s.version, kmsg.NewPtrElectLeadersRequest())
	all.Topics = slices.DeleteFunc(all.Topics, func(topic kmsg.ElectLeadersResponseTopic) bool { return !isFixture(topic.Topic) })
	s.note("everything", all)
}

func alterReassignments(s *script) {
	move := func(topic string, partition int, replicas any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": with{"Partition": partition, "Replicas": replicas}}}
	}
	topic := s.topic()
	s.ask("where it is", move(topic, 0, 1))
	s.ask("nothing to cancel", move(topic, 0, nil))
	s.ask("nowhere", move(topic, 0, list{}))
	s.ask("an unknown broker", move(topic, 0, 9))
	s.ask("a negative broker", move(topic, 0, -1))
	s.ask("a broker twice", move(topic, 0, list{1, 1}))
	s.ask("an unknown topic", move(missing, 0, 1))
	s.ask("an unknown partition", move(topic, 9, 1))
	s.ask("nothing", with{})
	s.ask("more replicas, if allowed", move(topic, 0, list{1, 2}).and(with{"AllowReplicationFactorChange": false}))
	s.ask("good", move(s.topic(), 0, 2))
}

// listReassignments needs a move that does not finish. So the broker that is to get the
// replica is frozen meanwhile.
func listReassignments(s *script) {
	of := func(topic string, partitions any) with {
		return with{"Topics": with{"Topic": topic, "Partitions": partitions}}
	}
	topic := s.topic()
	harness.WaitFor(s.T, "the number of topics that earlier cases are moving", 0, func() int {
		return len(harness.Ask(s.Conn, 0, kmsg.NewPtrListPartitionReassignmentsRequest()).Topics)
	})
	s.ask("nothing is moving", of(topic, 0))
	require.NoError(s.T, s.nodes.Node(2).Freeze(harness.Context(s.T)))
	defer func() { require.NoError(s.T, s.nodes.Node(2).Thaw()) }()
	harness.OK(s.T, s.Reassign(topic, 0, []int32{2}).ErrorCode)
	s.ask("good", of(topic, 0))
	s.ask("everything", with{})
	s.ask("a partition twice", of(topic, list{0, 0}))
	s.ask("an unknown topic", of(missing, 0))
	s.ask("an unknown partition", of(topic, 9))
	s.ask("nothing", with{"Topics": list{}})
	harness.OK(s.T, s.Reassign(topic, 0, nil).ErrorCode)
}

func unregisterBroker(s *script) {
	s.ask("an unknown broker", with{"BrokerID": 99})
	s.ask("a negative id", with{"BrokerID": -1})
}
