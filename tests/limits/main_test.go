// Package limits gives a broker bad input and too much of everything, and checks
// that it refuses in time, stays within its memory, and serves everyone else.
package limits

import (
	"testing"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
