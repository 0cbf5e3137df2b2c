package process

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// A broker that is told STALE_BROKER_EPOCH ends itself. A controller that slept
// through its replacement, and through that broker's restart, must not say so.
func TestADeposedControllerDoesNotDisownANewerBroker(t *testing.T) {
	harness.GlassOnly(t, "brokers and controllers speak their own protocol")
	t.Parallel()
	c := layout(onRaft).start(t, cluster.Spec{Controllers: 3})
	newer := &kmsg.BrokerHeartbeatRequest{BrokerID: 1, BrokerEpoch: 1 << 20}
	awaitActive := func(except *cluster.Node) (active *cluster.Node, conn *harness.Conn) {
		conns := map[*cluster.Node]*harness.Conn{}
		for _, voter := range c.Controllers {
			conns[voter] = harness.Dial(t, voter.ControllerAddress)
		}
		harness.Wait(t, func() error {
			for active, conn = range conns {
				if active != except && harness.Ask(conn, 0, newer).ErrorCode == kerr.StaleBrokerEpoch.Code {
					return nil
				}
			}
			return errors.New("no controller is active")
		})
		return active, conn
	}

	old, conn := awaitActive(nil)
	require.NoError(t, old.Freeze(harness.Context(t)))
	answer := harness.Begin(conn, 0, newer)
	awaitActive(old)
	require.NoError(t, old.Thaw())
	harness.Code(t, kerr.NotController, answer().ErrorCode)
}
