package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/internal/inspect"
)

var (
	noon   = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	orders = metadata.TopicPartition{Topic: "orders"}
)

// image has orders and the offsets topic, each with one partition on brokers 1 and 2.
func image(version int64, leader int32, ordersID byte) *metadata.Image {
	state := metadata.Partition{Replicas: []int32{1, 2}, ISR: []int32{leader}, Leader: leader}
	var records []metadata.Record
	for name, id := range map[string]byte{"orders": ordersID, metadata.OffsetsTopic: 99} {
		records = append(records, metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: metadata.UUID{id}}},
			metadata.Record{Partition: &metadata.PartitionRecord{Topic: name, State: state}})
	}
	return metadata.Restore(version, records)
}

// answering is a broker that has the offsets up to end, and a group that has committed 3.
func answering(id int32, image *metadata.Image, end int64) watched {
	return watched{id: id, process: 100, serving: true, image: image, state: inspect.State{
		Started: true, Broker: true, Active: id == 1,
		Replicas: []replication.Status{{TopicPartition: orders, EndOffset: end, HighWatermark: end - 1, LastStableOffset: 2}},
		Groups:   []inspect.Group{{ID: "a\nb", Commits: []inspect.Commit{{TopicPartition: orders, Offset: 3}}}},
	}}
}

func viewOf(nodes ...watched) View { return newSnapshot(noon, nodes).view(Focus{}) }

func TestASilentNodeKeepsItsLastWordAndIsMarked(t *testing.T) {
	first, second := answering(1, image(5, 1, 1), 10), answering(2, image(5, 1, 1), 8)
	first.unanswered = noon.Add(-time.Second)
	view := viewOf(first, second)
	assert.Equal(t, Node{ID: 1, PID: 100, Status: Up, Broker: true, Active: true, Leads: 1}, view.Nodes[0])
	assert.Equal(t, []Group{{ID: `"a\nb"`, Coordinator: 1, Progress: []Progress{{"orders-0", "", "", new(int64(3)), new(int64(9))}}}}, view.Groups)

	first.unanswered = noon.Add(-4 * time.Second)
	view = viewOf(first, second)
	assert.Equal(t, Node{ID: 1, PID: 100, Status: Silent, SilentMS: 4000, Broker: true, Leads: 1}, view.Nodes[0])
	assert.Equal(t, []Replica{{1, true, &Log{0, 10, 9, 2}}, {2, false, &Log{0, 8, 7, 2}}}, view.Topics[1].Partitions[0].Replicas)
	assert.Equal(t, []Group{{ID: `"a\nb"`, Coordinator: 1, Stale: true, Progress: []Progress{{"orders-0", "", "", new(int64(3)), nil}}}}, view.Groups)
}

func TestADeadNodesWordGivesWayToItsSuccessors(t *testing.T) {
	dead := answering(1, image(5, 1, 1), 10)
	dead.process = 0
	view := viewOf(dead, answering(2, image(6, 2, 1), 8))
	assert.Equal(t, Down, view.Nodes[0].Status)
	assert.EqualValues(t, 2, view.Topics[1].Partitions[0].Leader)
	require.Len(t, view.Groups, 1)
	assert.EqualValues(t, 2, view.Groups[0].Coordinator)

	// A new cluster's versions start again, and its topic only has the same name.
	view = viewOf(dead, answering(2, image(2, 2, 7), 8))
	assert.Equal(t, []Replica{{1, true, nil}, {2, false, &Log{0, 8, 7, 2}}}, view.Topics[1].Partitions[0].Replicas)
}

func TestAnOfflinePartitionShowsWhoIsEligible(t *testing.T) {
	offline := image(1, 1, 1)
	offline.Topics["orders"].Partitions[0] = metadata.Partition{Replicas: []int32{1, 2}, ELR: []int32{2}, Leader: metadata.NoLeader}
	partition := viewOf(answering(1, offline, 1)).Topics[1].Partitions[0]
	assert.Empty(t, partition.ISR)
	assert.Equal(t, []int32{2}, partition.ELR)
}

func TestTheTransactionLogIsInternalUnlessAUserMadeIt(t *testing.T) {
	const name = metadata.TransactionStateTopic
	plain := image(1, 1, 1)
	assert.False(t, viewOf(answering(1, plain, 5)).Transactions)
	for id, internal := range map[metadata.UUID]bool{plain.IDFor(name, metadata.UUID{}): true, {7}: false} {
		with := metadata.Restore(1, append(plain.Records(),
			metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: id}},
			metadata.Record{Partition: &metadata.PartitionRecord{Topic: name, State: plain.Topics["orders"].Partitions[0]}}))
		view := viewOf(answering(1, with, 5))
		require.Equal(t, name, view.Topics[1].Name)
		assert.Equal(t, internal, view.Topics[1].Internal)
		assert.Equal(t, internal, view.Transactions)
		assert.Equal(t, internal, view.Nodes[0].Leads == 1)

		var timeline Timeline
		timeline.addEvent(1, with, events.Entry{Kind: "leader-elected", Facts: map[string]string{"partition": name + "-12"}})
		assert.Equal(t, internal, timeline.after(0)[0].Routine)
	}
}

func TestPastTheLimitTheActiveComeFirstAndTheRestCanBeReached(t *testing.T) {
	large := image(1, 1, 1)
	large.Topics["orders"].Partitions = make([]metadata.Partition, mostPartitions+7)
	s := newSnapshot(noon, []watched{answering(1, large, 1)})
	last := metadata.TopicPartition{Topic: "orders", Partition: mostPartitions + 6}
	s.history.ends = map[metadata.TopicPartition]moving{last: {1, noon}}
	shown := func(focus Focus) []Partition {
		topics := s.view(focus).Topics
		return topics[len(topics)-1].Partitions
	}
	require.Len(t, shown(Focus{}), mostPartitions)
	assert.Equal(t, last.Partition, shown(Focus{})[mostPartitions-1].Index)
	assert.Len(t, shown(Focus{Partitions: 1}), 7)
	assert.Len(t, shown(Focus{Partitions: 99}), 7)
	assert.Len(t, shown(Focus{Find: "ORDERS-125"}), 1)
}

func TestAWaitClaimsOnlyADeadlineThatTheControllerGave(t *testing.T) {
	registered := metadata.Restore(5, append(image(5, 1, 1).Records(), metadata.Record{Broker: &metadata.Broker{ID: 2}}))
	controller, dead := answering(1, registered, 10), answering(2, registered, 10)
	dead.process = 0
	onZooKeeper := viewOf(controller, dead).Waits
	require.Len(t, onZooKeeper, 1)
	assert.Contains(t, onZooKeeper[0].Text.English, "ZooKeeper")
	assert.Nil(t, onZooKeeper[0].LeftMS)

	controller.state.Voter, controller.state.SessionEnds = true, map[int32]time.Time{2: noon.Add(7 * time.Second)}
	assert.Equal(t, new(int64(7000)), viewOf(controller, dead).Waits[0].LeftMS)
	controller.process = 0
	assert.Empty(t, viewOf(controller, dead).Waits, "with every node down, nobody waits")
}

func TestTheChartsHaveFiveMinutesAndNoFigureThatIsUnknown(t *testing.T) {
	var h history
	look := func(minute int, n watched) Sample {
		h = h.next(newSnapshot(noon.Add(time.Duration(minute)*time.Minute), []watched{n}))
		return h.samples[len(h.samples)-1]
	}
	assert.Nil(t, look(0, answering(1, image(5, 1, 1), 1000)).Throughput, "what was there before is not new")
	sample := look(1, answering(1, image(5, 1, 1), 1120))
	assert.Equal(t, Sample{sample.Time, new(2.0), new(int64(1116)), new(2)}, sample)
	dead := answering(1, image(5, 1, 1), 1120)
	dead.process = 0
	sample = look(6, dead)
	assert.Equal(t, Sample{Time: sample.Time}, sample)
	assert.Len(t, h.samples, 2)
}

func TestRoutineNeverPushesADecisionOffTheTimeline(t *testing.T) {
	var timeline Timeline
	timeline.addEvent(1, &metadata.Image{}, events.Entry{Kind: "leader-elected", Facts: map[string]string{"partition": "orders-0"}})
	for range 2 * remembered {
		timeline.addEvent(1, &metadata.Image{}, events.Entry{Kind: "leader-elected", Facts: map[string]string{"partition": "__consumer_offsets-0"}})
	}
	all := timeline.after(0)
	require.Len(t, all, 1+remembered)
	assert.EqualValues(t, 1, all[0].ID)
	assert.Len(t, timeline.after(2*remembered), 1)
}
