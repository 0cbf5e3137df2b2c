package threads

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func never() bool { return false }

func TestAParkedRequestCompletesWhenItsKeyIsCheckedAndItIsReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		purgatory := NewPurgatory[string](1, "Fetch")
		defer purgatory.Stop()
		var ready bool
		var expiries []bool
		purgatory.Park([]string{"test-0", "test-1"}, time.Second, func() bool { return ready },
			func(expired bool) { expiries = append(expiries, expired) })

		purgatory.Check("test-0")
		ready = true
		purgatory.Check("other-0")
		require.Empty(t, expiries)

		purgatory.Check("test-1")
		purgatory.Check("test-0")
		require.Empty(t, purgatory.watchers)
		require.Empty(t, purgatory.deadlines)
		time.Sleep(time.Minute)
		require.Equal(t, []bool{false}, expiries)
	})
}

func TestEachRequestExpiresAtItsOwnDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		purgatory := NewPurgatory[string](1, "Fetch")
		start, ended := time.Now(), make(chan string, 10)
		park := func(seconds time.Duration) {
			purgatory.Park([]string{"test-0"}, seconds*time.Second, never,
				func(expired bool) { ended <- fmt.Sprint(time.Since(start), " ", expired) })
		}
		for _, seconds := range []time.Duration{30, 10, 0, 9000, 20} {
			park(seconds)
		}
		time.Sleep(time.Minute)
		purgatory.Stop()
		park(5)
		for _, want := range []string{"0s", "10s", "20s", "30s", "1m0s", "1m0s"} {
			require.Equal(t, want+" true", <-ended)
		}
	})
}

func TestAChangeJustBeforeTheWatchIsNotMissed(t *testing.T) {
	purgatory := NewPurgatory[string](1, "Fetch")
	defer purgatory.Stop()
	looks, completed := 0, false
	purgatory.Park([]string{"test-0"}, time.Hour, func() bool { looks++; return looks > 1 }, func(bool) { completed = true })
	require.True(t, completed)
}

func TestRacingChecksAndTheReaperCompleteARequestOnce(t *testing.T) {
	purgatory := NewPurgatory[int](1, "Produce")
	var completions [2000]atomic.Int32
	var racers sync.WaitGroup
	for i := range completions {
		var ready atomic.Bool
		purgatory.Park([]int{i % 7}, time.Duration(i%50)*time.Microsecond, ready.Load, func(bool) {
			completions[i].Add(1)
			purgatory.Check(i % 7) // a completion may use the purgatory
		})
		for range 2 {
			racers.Go(func() { ready.Store(true); purgatory.Check(i % 7) })
		}
	}
	racers.Wait()
	purgatory.Stop()
	for i := range completions {
		require.EqualValues(t, 1, completions[i].Load())
	}
}

func TestAnAbandonedRequestStopsWaitingWhicheverComesFirst(t *testing.T) {
	purgatory := NewPurgatory[string](1, "Test")
	defer purgatory.Stop()
	for _, abandonedFirst := range []bool{true, false} {
		request, completed := new(Request), make(chan bool, 2)
		expire := purgatory.Park([]string{"key"}, time.Hour, func() bool { return false }, func(expired bool) { completed <- expired })
		if abandonedFirst {
			request.Abandon()
		}
		request.IfAbandoned(expire)
		if !abandonedFirst {
			request.Abandon()
		}
		require.True(t, <-completed)
		expire()
		require.Empty(t, purgatory.watchers)
		require.Empty(t, purgatory.deadlines)
	}
}
