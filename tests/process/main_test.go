// Package process tests whole processes: brokers that are stopped, killed, frozen
// and wiped, and the clients and tools that people point at them.
package process

import (
	"testing"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
