package consumer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

func members(count int, topics []topic) (subscribers []subscriber) {
	for i := range count {
		s := subscriber{id: fmt.Sprintf("m%04d", i), topics: map[metadata.UUID]bool{}}
		for _, t := range topics {
			s.topics[t.id] = true
		}
		subscribers = append(subscribers, s)
	}
	return subscribers
}

func someTopics(random *rand.Rand) (topics []topic) {
	for i := range 1 + random.IntN(4) {
		topics = append(topics, topic{metadata.UUID{byte(i + 1)}, 1 + random.Int32N(12)})
	}
	return topics
}

func allPartitions(topics []topic) (all []Partition) {
	for _, t := range topics {
		for index := range t.partitions {
			all = append(all, Partition{t.id, index})
		}
	}
	return all
}

// choosy drops topics from every member but the first.
func choosy(random *rand.Rand, subscribers []subscriber, topics []topic) {
	for _, s := range subscribers[1:] {
		for _, t := range topics {
			s.topics[t.id] = random.IntN(2) == 0
		}
	}
}

func remember(subscribers []subscriber, targets map[string]Partitions) {
	for i, s := range subscribers {
		subscribers[i].previous = targets[s.id]
	}
}

func TestTheUniformAssignorDealsASmallGroup(t *testing.T) {
	topics := []topic{{metadata.UUID{1}, 6}}
	subscribers := members(3, topics)
	sizes := func(targets map[string]Partitions) (sizes []int) {
		for _, id := range sortedKeys(targets) {
			sizes = append(sizes, len(targets[id]))
		}
		return sizes
	}
	alone := assignUniform(subscribers[:1], topics)
	assert.Equal(t, []int{6}, sizes(alone))
	remember(subscribers, alone)
	assert.Equal(t, []int{3, 3}, sizes(assignUniform(subscribers[:2], topics)))
	assert.Equal(t, []int{2, 2, 2}, sizes(assignUniform(subscribers, topics)))
}

func TestEachPartitionGoesToOneMemberThatWantsIt(t *testing.T) {
	for name, assign := range assignors {
		for seed := range uint64(300) {
			random := rand.New(rand.NewPCG(seed, 1))
			topics := someTopics(random)
			subscribers := members(1+random.IntN(8), topics)
			// What they had before is of other topics and sizes, and two may claim one partition.
			for i := range subscribers {
				subscribers[i].previous = NewPartitions(allPartitions(someTopics(random))...)
			}
			choosy(random, subscribers, topics)
			targets := assign(subscribers, topics)
			var dealt []Partition
			for _, s := range subscribers {
				require.NotNil(t, targets[s.id])
				for p := range targets[s.id] {
					require.True(t, s.topics[p.TopicID], "%s, seed %d", name, seed)
					dealt = append(dealt, p)
				}
			}
			require.ElementsMatch(t, allPartitions(topics), dealt, "%s, seed %d", name, seed)
		}
	}
}

func TestUniformLeavesNoMoveThatWouldMakeItMoreEven(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		topics := someTopics(random)
		subscribers := members(1+random.IntN(8), topics)
		remember(subscribers, assignUniform(subscribers[:1], topics))
		choosy(random, subscribers, topics)
		targets := assignUniform(subscribers, topics)
		for _, giver := range subscribers {
			for p := range targets[giver.id] {
				for _, taker := range subscribers {
					require.False(t, taker.topics[p.TopicID] && len(targets[taker.id])+1 < len(targets[giver.id]), "seed %d", seed)
				}
			}
		}
		remember(subscribers, targets)
		require.Equal(t, targets, assignUniform(subscribers, topics), "seed %d: nothing has changed", seed)
	}
}

func TestUniformMovesAsFewAsEvennessAllows(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 3))
		topics := someTopics(random)
		everyone := members(10, topics)
		remember(everyone, assignUniform(everyone[:1+random.IntN(9)], topics))
		first := random.IntN(4)
		subscribers := everyone[first : first+1+random.IntN(6)] // some leave, and some join
		targets := assignUniform(subscribers, topics)

		var had []int
		lost := 0
		for _, s := range subscribers {
			had = append(had, len(s.previous))
			lost += len(s.previous.without(targets[s.id]))
		}
		slices.Sort(had)
		slices.Reverse(had)
		total, least := len(allPartitions(topics)), 0
		for i, count := range had {
			share := total / len(had)
			if i < total%len(had) {
				share++
			}
			least += max(0, count-share)
		}
		require.Equal(t, least, lost, "seed %d", seed)
	}
}

func TestRangeKeepsEqualNumbersTogetherAndStaticMembersInPlace(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 4))
		size := 1 + random.Int32N(20)
		topics := []topic{{metadata.UUID{1}, size}, {metadata.UUID{2}, size}}
		subscribers := members(1+random.IntN(8), topics)
		for i := range subscribers {
			subscribers[i].instanceID = new(fmt.Sprint("instance-", i))
		}
		targets := assignRange(subscribers, topics)
		restarted := slices.Clone(subscribers)
		for i := range restarted {
			restarted[i].id = fmt.Sprint(random.Int64())
		}
		again := assignRange(restarted, topics)
		for i, s := range subscribers {
			require.Equal(t, targets[s.id], again[restarted[i].id])
			require.InDelta(t, float64(size)/float64(len(subscribers)), len(targets[s.id])/2, 0.99)
			for p := range targets[s.id] {
				require.True(t, targets[s.id][Partition{topics[0].id, p.Index}] && targets[s.id][Partition{topics[1].id, p.Index}])
			}
		}
	}
}

func BenchmarkUniform(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count, " members"), func(b *testing.B) {
			topics := []topic{{metadata.UUID{1}, int32(10 * count)}}
			subscribers := members(count, topics)
			remember(subscribers, assignUniform(subscribers[:1], topics))
			for b.Loop() {
				assignUniform(subscribers, topics)
			}
		})
	}
}
