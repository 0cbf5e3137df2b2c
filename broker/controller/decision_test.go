package controller

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

func TestWhoLeads(t *testing.T) {
	for _, c := range []struct {
		rule       string
		election   Election
		leader     int32
		isr, alive []int32
		want       int32
	}{
		{"a live leader stays", Clean, 1, []int32{1, 2, 3}, []int32{1, 2, 3}, 1},
		{"the order is the assignment's, not the ISR's", Clean, 3, []int32{1, 2, 3}, []int32{1, 2}, 2},
		{"a replica outside the ISR is passed over", Clean, 3, []int32{1, 3}, []int32{1, 2}, 1},
		{"a leader that has left the ISR is replaced", Clean, 3, []int32{1}, []int32{1, 2, 3}, 1},
		{"no leader is better than one that lacks records", Clean, 3, []int32{3}, []int32{1, 2}, metadata.NoLeader},
		{"the first replica takes over when it is in sync", Preferred, 1, []int32{1, 3}, []int32{1, 2, 3}, 3},
		{"nothing changes while the first replica is behind", Preferred, 1, []int32{1, 2}, []int32{1, 2, 3}, 1},
		{"an unclean election still prefers the ISR", Unclean, 3, []int32{1, 3}, []int32{1, 2}, 1},
		{"an unclean election takes nobody without comparing logs", Unclean, 3, []int32{3}, []int32{1, 2}, metadata.NoLeader},
		{"the dead do not lead", Unclean, 3, []int32{3}, nil, metadata.NoLeader},
	} {
		state := metadata.Partition{Replicas: []int32{3, 2, 1}, ISR: c.isr, Leader: c.leader}
		got := chooseLeader(state, c.election, func(id int32) bool { return slices.Contains(c.alive, id) })
		require.Equal(t, c.want, got, "%s: replicas [3 2 1], ISR %v, leader %d, alive %v", c.rule, c.isr, c.leader, c.alive)
	}
}

func TestPlacementIsEvenAndUsesEveryRack(t *testing.T) {
	for _, racks := range [][]string{{"", "", "", ""}, {"a", "a", "b", "b", "c", "c"}, {"a", "b", "c"}} {
		t.Run(fmt.Sprint(racks), func(t *testing.T) {
			b := newBench(t, racks...)
			assignments, err := Place(b.image, 12, 3)
			require.NoError(t, err)
			leads, holds := map[int32]int{}, map[int32]int{}
			for _, replicas := range assignments {
				leads[replicas[0]]++
				places := map[any]bool{}
				for _, id := range replicas {
					holds[id]++
					if rack := racks[id-1]; rack != "" {
						places[rack] = true
					} else {
						places[id] = true
					}
				}
				require.Len(t, places, 3)
			}
			for id := range b.image.Brokers {
				require.Equal(t, 12/len(racks), leads[id])
				require.Equal(t, 36/len(racks), holds[id])
			}
		})
	}
}

func TestSmallTopicsTakeTurnsAtLeading(t *testing.T) {
	b := newBench(t, "", "", "")
	var leaders []int32
	for _, name := range []string{"a", "b", "c"} {
		require.NoError(t, b.decide(func(d *Decision) error {
			return d.CreateTopic(NewTopic{Name: name, ID: metadata.NewUUID(), Partitions: 1, ReplicationFactor: 1})
		}))
		leaders = append(leaders, b.image.Topics[name].Partitions[0].Leader)
	}
	require.Equal(t, []int32{1, 2, 3}, leaders)
}

func TestAnIDIsFreeOnlyWhenItsSessionHasEnded(t *testing.T) {
	b := newBench(t, "")
	again := metadata.Broker{ID: 1, Incarnation: metadata.NewUUID()}
	require.ErrorIs(t, b.register(again), kerr.DuplicateBrokerRegistration)
	oldEpoch := b.image.Brokers[1].Epoch
	b.silence(10 * time.Second)
	require.NoError(t, b.register(again))
	require.NotContains(t, b.said, "broker-restarted", "its fencing has been explained already")
	require.ErrorIs(t, b.decide(func(d *Decision) error { return d.Heartbeat(1, oldEpoch, 99, false, nil) }), kerr.StaleBrokerEpoch)
}

func TestANewControllerLetsARestartedNodeInAtOnceButNoStranger(t *testing.T) {
	b := newBench(t, "")
	b.sessions = NewSessions(9*time.Second, b.sessions.now)
	stranger := metadata.Broker{ID: 1, Incarnation: metadata.NewUUID(), Directory: metadata.NewUUID()}
	require.ErrorIs(t, b.register(stranger), kerr.DuplicateBrokerRegistration)
	require.NoError(t, b.register(metadata.Broker{ID: 1, Incarnation: metadata.NewUUID()}))
	require.Contains(t, b.said, "broker-restarted")
}

func TestALateHeartbeatDoesNotBringBackABrokerThatLeft(t *testing.T) {
	b := newBench(t, "", "")
	b.create(1, 2)
	require.NoError(t, b.heartbeat(1, true))
	require.NoError(t, b.heartbeat(1, false))
	require.False(t, b.image.Alive(1))
	require.Equal(t, metadata.Partition{Replicas: []int32{1, 2}, ISR: []int32{2}, Leader: 2, LeaderEpoch: 1, PartitionEpoch: 1}, b.state())
}

func TestACopyOfARefusedProposalCannotSucceedLater(t *testing.T) {
	b := newBench(t, "", "")
	b.create(1, 2)
	b.silence(10*time.Second, 1)
	change := b.change(1, 2)
	require.ErrorIs(t, b.decide(change), kerr.IneligibleReplica)
	require.NoError(t, b.heartbeat(2, false))
	require.ErrorIs(t, b.decide(change), kerr.InvalidUpdateVersion)
	require.Equal(t, []int32{1}, b.state().ISR)
}

func TestAReassignmentEndsWhenTheTargetIsInSync(t *testing.T) {
	b := newBench(t, "", "", "")
	b.create(1, 2)
	require.NoError(t, b.decide(func(d *Decision) error { return d.Reassign(orders, []int32{3, 2}, true) }))
	require.Equal(t, []int32{3, 2, 1}, b.state().Replicas)
	require.NoError(t, b.decide(b.change(1, 2, 3)))
	require.EqualValues(t, 3, b.state().Leader, "the leader that is to go hands over first")
	require.Equal(t, []int32{3, 2, 1}, b.state().Replicas, "and keeps its copy until the new leader has flushed")
	require.NoError(t, b.decide(b.change(1, 2, 3)))
	require.Equal(t, metadata.Partition{
		Replicas: []int32{3, 2}, ISR: []int32{2, 3}, Leader: 3, LeaderEpoch: 2, PartitionEpoch: 3, LastJoin: 2,
	}, b.state())
}

func TestAllowingUncleanElectionActsAtOnce(t *testing.T) {
	b := newBench(t, "", "")
	b.create(1, 2)
	b.silence(10*time.Second, 1)
	b.silence(10*time.Second, 2)
	b.report(2, 0, 5)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	require.NoError(t, b.decide(func(d *Decision) error {
		return d.Configure(metadata.Resource{Kind: metadata.TopicResource, Name: "orders"}, map[string]string{"unclean.leader.election.enable": "true"})
	}))
	require.EqualValues(t, 2, b.state().Leader)
	require.Equal(t, []int32{2}, b.state().ISR)
}

func TestABrokerReachesTheSameImageFromAnyVersion(t *testing.T) {
	current := &feed{image: &metadata.Image{}}
	images := []*metadata.Image{current.image}
	for i := range 2 * changesKept {
		topic := &metadata.TopicRecord{Name: fmt.Sprint("t", i/3%5), ID: metadata.UUID{byte(i / 3), 1}}
		var records []metadata.Record
		if old := current.image.Topics[topic.Name]; i%3 == 0 && old != nil {
			records = append(records, metadata.Record{RemoveTopic: &metadata.TopicRecord{Name: old.Name, ID: old.ID}})
		}
		if i%3 == 0 {
			records = append(records, metadata.Record{Topic: topic})
		}
		records = append(records, partitionRecord(metadata.TopicPartition{Topic: topic.Name, Partition: int32(i % 3)}, metadata.Partition{Leader: int32(i)}))
		current = current.with(records, current.image.Apply(records))
		images = append(images, current.image)
	}
	for _, image := range images {
		followed := *image.Follow(current.after(image.Version))
		require.Equal(t, current.after(image.Version).From == 0, followed.FromSnapshot)
		followed.FromSnapshot = false
		require.Equal(t, current.image, &followed, "from version %d", image.Version)
	}
	deposed := &feed{image: images[5]}
	require.Same(t, current.image, current.image.Follow(deposed.after(0)))
}

func TestCancellingAMoveThatWasAskedForTwiceRestoresTheReplicas(t *testing.T) {
	for _, second := range [][]int32{{2, 3}, {3, 1}, {2, 4}} { // a retry, and two changes of mind
		b := newBench(t, "", "", "", "")
		b.create(1, 2)
		for _, target := range [][]int32{{2, 3}, second} {
			require.NoError(t, b.decide(func(d *Decision) error { return d.Reassign(orders, target, true) }))
		}
		require.NoError(t, b.decide(func(d *Decision) error { return d.CancelReassignment(orders) }))
		require.ElementsMatch(t, []int32{1, 2}, b.state().Replicas, "after a second move to %v", second)
	}
}
