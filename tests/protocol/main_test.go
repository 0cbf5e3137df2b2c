// Package protocol sends raw requests and checks what comes back. With
// BROKER=kafka the same assertions run on Apache Kafka.
package protocol

import (
	"testing"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// connect dials the single broker that the tests share.
func connect(t *testing.T) *harness.Conn {
	t.Helper()
	return harness.Dial(t, harness.Broker(t).Address)
}
