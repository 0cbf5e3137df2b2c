package controller

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// memoryTerm commits at once, and never ends.
type memoryTerm struct {
	metadata.Term
	image *metadata.Image
}

func (m *memoryTerm) Commit(records []metadata.Record) (*metadata.Image, error) {
	m.image = m.image.Apply(records)
	return m.image, nil
}

func TestASteadyQueueKeepsNoDeadBrokerAliveAndFencesNoLiveOne(t *testing.T) {
	b := newBench(t, "", "")
	synctest.Test(t, func(t *testing.T) {
		c := &Controller{config: b.config, tasks: make(chan task, 10)}
		c.pulling = threads.NewPurgatory[struct{}](1, "Metadata")
		defer c.pulling.Stop()
		c.feed.Store(&feed{image: b.image})
		sessions := NewSessions(9*time.Second, time.Now())
		time.Sleep(10 * time.Second)

		// Each admin request is followed by another, and broker 2's heartbeat is behind one.
		asked := 0
		var ask func(error)
		ask = func(error) {
			asked++
			require.Less(t, asked, 100, "expiry waits for the queue to be empty")
			c.Decide(func(*Decision) {}, ask)
		}
		ask(nil)
		c.Decide(func(d *Decision) { _ = d.Heartbeat(2, b.image.Brokers[2].Epoch, 0, false, nil) }, func(error) {})

		require.NoError(t, c.expireSessions(&memoryTerm{image: b.image}, sessions))
		require.NotEmpty(t, c.tasks)
		require.False(t, c.Image().Alive(1))
		require.True(t, c.Image().Alive(2))
	})
}
