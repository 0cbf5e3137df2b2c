package groups

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/groups/consumer"
)

// Members come, go and fall behind, responses and writes are lost, topics change and the coordinator
// moves. No partition may have two readers, and once it is quiet each must have one.
func TestNoPartitionEverHasTwoReaders(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 19))
		var story strings.Builder
		s := newMixedStage(t, func(line string) { fmt.Fprintln(&story, "   ", line) })
		names := []string{"A", "B", "C", "D"}
		do := func(command string) {
			fmt.Fprintln(&story, ">", command)
			s.do(command)
			owners := map[consumer.Partition]string{}
			for name, c := range s.clients {
				for p := range c.reading {
					if owners[p] != "" {
						t.Fatalf("seed %d: %s and %s read one partition\n%s", seed, name, owners[p], &story)
					}
					owners[p] = name
				}
			}
		}
		// Little time passes, since a member that is timed out does not know that it must stop.
		for range 150 {
			name := names[random.IntN(len(names))]
			if c := s.clients[name]; c == nil || !c.busy {
				do(strings.ReplaceAll(chaos[random.IntN(len(chaos))], "NAME", name))
			} else {
				do("followers " + []string{"catch-up", "time-out"}[random.IntN(2)])
			}
		}
		do("followers catch-up")
		for range 6 {
			do("wait 1s")
			for _, name := range names {
				do(name + " polls")
				do(name + " heartbeat topics=orders,payments")
			}
		}
		require.Zero(t, s.waiting, "seed %d\n%s", seed, &story)
		require.Equal(t, "Stable", s.machine.consumerGroups["g"].State(), "seed %d\n%s", seed, &story)
		all, read := 0, 0
		for _, topic := range s.image.Topics {
			all += len(topic.Partitions)
		}
		for _, c := range s.clients {
			read += len(c.reading)
		}
		require.Equal(t, all, read, "seed %d\n%s", seed, &story)

		before := s.machine.consumerGroups["g"].Describe()
		do("failover compacted=yes")
		after := s.machine.consumerGroups["g"].Describe()
		for _, d := range []consumer.Description{before, after} {
			for i := range d.Members {
				d.Members[i].SessionEnd = time.Time{}
				d.Members[i].Revoking = nil
			}
		}
		require.Equal(t, before, after, "seed %d\n%s", seed, &story)
	}
}

var chaos = []string{
	"NAME heartbeat", "NAME heartbeat", "NAME heartbeat", "NAME heartbeat", "NAME heartbeat", "NAME heartbeat", "NAME heartbeat",
	"NAME polls", "NAME polls", "NAME polls", "NAME heartbeat lost", "NAME leave",
	"NAME heartbeat topics=orders,payments", "NAME heartbeat topics=payments", "NAME heartbeat assignor=range",
	"topic payments partitions=3", "topic payments partitions=0", "topic orders partitions=7", "wait 500ms", "wait 500ms",
	"followers stall", "followers missing", "followers catch-up", "followers catch-up", "followers catch-up", "followers time-out",
	"failover", "failover loses=yes", "failover compacted=yes",
}
