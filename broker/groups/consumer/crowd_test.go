package consumer

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
)

// BenchmarkCrowd is the coordinator's part of the bench's rows "settle": members join a new
// group at once, and go on until each has its ten partitions.
func BenchmarkCrowd(b *testing.B) {
	for _, interval := range []int{1000, 0} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%d members, assigned every %d ms", count, interval), func(b *testing.B) {
				settings, _, err := config.Load("", nil, []string{fmt.Sprint("group.consumer.assignment.interval.ms=", interval)})
				require.NoError(b, err)
				image, names := tenTopics(count)
				b.ReportAllocs()
				for b.Loop() {
					host := Host{Config: settings, Image: func() *metadata.Image { return image }, Out: &coordinator.Outbox{}}
					settleCrowd(b, NewGroup(host, "g"), count, names)
				}
			})
		}
	}
}

func TestAnAssignmentThatMovesNothingMakesNoNewSets(t *testing.T) {
	const count = 50
	settings, _, err := config.Load("", nil, nil)
	require.NoError(t, err)
	image, names := tenTopics(count)
	g := NewGroup(Host{Config: settings, Image: func() *metadata.Image { return image }, Out: &coordinator.Outbox{}}, "g")
	settleCrowd(t, g, count, names)
	allocations := testing.AllocsPerRun(1, func() { assignUniform(g.subscribers(), g.subscribedTopics()) })
	require.Less(t, allocations, 4.0*count, "each member needs a draft and its list, and no more")
}

func TestJoinsThatComeWhileATargetIsBeingStoredShareTheNext(t *testing.T) {
	settings, _, err := config.Load("", nil, []string{"group.consumer.assignment.interval.ms=0"})
	require.NoError(t, err)
	image, names := tenTopics(3)
	g := NewGroup(Host{Config: settings, Image: func() *metadata.Image { return image }, Out: &coordinator.Outbox{}}, "g")
	now := time.Unix(1000, 0)
	join := func(id string) {
		_, err := g.Heartbeat(now, Request{MemberID: id, Owned: NewPartitions(), Changes: Changes{Topics: names, RebalanceTimeout: new(time.Minute)}})
		require.NoError(t, err)
		g.Flush()
	}
	join("a")
	first := g.assignmentEpoch
	join("b")
	join("c")
	require.Equal(t, first, g.assignmentEpoch)
	require.Equal(t, first+2, g.epoch)

	g.Out.Writes[0].Then(now, nil)
	_, err = g.Heartbeat(now, Request{MemberID: "b", Epoch: first})
	require.NoError(t, err)
	require.Equal(t, g.epoch, g.assignmentEpoch)
	for _, m := range g.members {
		require.Len(t, m.target, 10)
	}
}

func tenTopics(partitions int) (image *metadata.Image, names []string) {
	var changes []metadata.Record
	for i := range byte(10) {
		name := fmt.Sprint("topic-", i)
		names = append(names, name)
		changes = append(changes, metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: metadata.UUID{i + 1}}})
		for index := range int32(partitions) {
			changes = append(changes, metadata.Record{Partition: &metadata.PartitionRecord{Topic: name, Index: index}})
		}
	}
	return new(metadata.Image).Apply(changes), names
}

func settleCrowd(t testing.TB, g *Group, count int, topics []string) {
	requests := make([]Request, count)
	for i := range requests {
		requests[i] = Request{MemberID: fmt.Sprint("m", i), Owned: NewPartitions(), Changes: Changes{Topics: topics, RebalanceTimeout: new(time.Minute)}}
	}
	for now := time.Unix(1000, 0); g.State() != "Stable"; now = now.Add(5 * time.Second) {
		for i, request := range requests {
			response, err := g.Heartbeat(now, request)
			require.NoError(t, err)
			requests[i] = Request{MemberID: request.MemberID, Epoch: response.Epoch, Owned: response.Assignment}
			g.Flush()
			for len(g.Out.Writes) > 0 {
				writes := g.Out.Writes
				*g.Out = coordinator.Outbox{}
				for _, write := range writes {
					write.Then(now, nil)
				}
			}
		}
	}
}
