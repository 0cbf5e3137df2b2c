package controller

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// deposedTerm has been replaced, and will find out when it next commits.
type deposedTerm struct{ metadata.Term }

func (deposedTerm) Commit([]metadata.Record) (*metadata.Image, error) {
	return nil, errors.New("a successor leads")
}

// A broker that is told STALE_BROKER_EPOCH ends itself. A controller that slept
// through that broker's restart must send it on to the successor instead.
func TestADeposedControllerDoesNotDisownANewerBroker(t *testing.T) {
	b := newBench(t, "")
	c := &Controller{config: b.config}
	c.feed.Store(&feed{image: b.image})
	for _, id := range []int32{1, 2} { // one that it knew, and one that it never has
		err := c.decide(deposedTerm{}, b.sessions, func(d *Decision) { _ = d.Heartbeat(id, b.image.Version+1, 0, false, nil) })
		require.ErrorIs(t, err, kerr.NotController)
	}
}
