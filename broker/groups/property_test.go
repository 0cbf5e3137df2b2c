package groups

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever clients do, and in whatever order: every request is answered exactly
// once, a generation is announced once, and silence ends in an empty group.
func TestAnyScheduleEndsWithEveryRequestAnswered(t *testing.T) {
	requests := []string{
		"join", "join", "join version=4", "join instance=i", "join instance=j version=5", "join assignors=sticky,range",
		"join assignors=sticky", "join max-poll=0s", "join session=6s max-poll=10s",
		"sync", "sync A=0,1 B=2 C=3", "sync A=0,1 B=2 C=3", "heartbeat", "leave", "leave instance=i", "commit partition=0 offset=1",
	}
	surroundings := []string{
		"wait 1s", "wait 4s", "wait 50s", "followers lag", "followers catch-up", "followers catch-up", "followers time-out", "failover",
	}
	stableGenerations := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var story []string
		stage := newStage(t, func(line string) { story = append(story, "    "+line) })
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		do := func(command string) {
			story = append(story, "> "+command)
			stage.do(command)
		}
		for range 80 {
			name := pick([]string{"A", "B", "C"})
			switch random.IntN(10) {
			case 0:
				delete(stage.clients, name) // the process restarts
			case 1: // a stretch of good behaviour, so that rebalances finish
				for _, command := range []string{"A join", "B join", "C join", "wait 6s", "A sync", "B sync", "C sync"} {
					do(command)
				}
			case 2, 3, 4:
				do(pick(surroundings))
			default:
				do(name + " " + pick(requests))
			}
		}
		do("followers catch-up")
		do("wait 1h")

		told := fmt.Sprintf("seed %d:\n%s", seed, strings.Join(story, "\n"))
		require.Zero(t, stage.waiting, told)
		require.Equal(t, Empty, stage.group.state, told)
		require.Equal(t, never, stage.group.nextTick(), told)
		announced := map[string]bool{}
		for _, line := range story {
			if generation, ok := strings.CutPrefix(line, "    group-stable: group g is stable in generation "); ok {
				generation, _, _ = strings.Cut(generation, " ")
				require.False(t, announced[generation], told)
				announced[generation] = true
				stableGenerations++
			}
		}
	}
	require.Greater(t, stableGenerations, 500, "the schedules hardly ever finish a rebalance, so they prove little")
}
