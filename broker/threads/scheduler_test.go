package threads

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASlowTaskNeverOverlapsItselfAndStopEndsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scheduler := NewScheduler(3)
		start := time.Now()
		var began []float64
		scheduler.Every("retention", time.Second, 2*time.Second, func() {
			began = append(began, time.Since(start).Seconds())
			time.Sleep(5 * time.Second)
		})
		time.Sleep(16 * time.Second)
		scheduler.Stop()
		require.Equal(t, 20*time.Second, time.Since(start), "Stop waits for the running task")
		time.Sleep(time.Minute)
		require.Equal(t, []float64{1, 8, 15}, began)
	})
}

func TestRunNeverBlocksAndWhatIsDueRunsBeforeTheStop(t *testing.T) {
	scheduler := NewScheduler(1)
	release, ran := make(chan struct{}), 0
	for range 10_000 {
		scheduler.Run("sync", func() { <-release; ran++ })
	}
	close(release)
	scheduler.Stop()
	require.Equal(t, 10_000, ran)
}
