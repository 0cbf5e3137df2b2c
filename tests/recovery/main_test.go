// Package recovery holds clusters of real processes to one rule: while an intact
// copy of an acknowledged record or commit is on a broker that is running or may
// return, no default, election or advice erases or hides it, and the cluster comes
// back by itself once that copy is there.
//
// Each test writes records and a commit, harms some data folders, and lets the
// brokers return in a chosen order. To see what another build does with the same steps:
//
//	go test ./tests/recovery -glass /path/to/glass
package recovery

import (
	"flag"
	"testing"

	"glassbroker/tests/harness"
)

var otherGlass = flag.String("glass", "", "test this binary instead of building one")

func TestMain(m *testing.M) { harness.Main(m) }

func glass(t *testing.T) string {
	t.Helper()
	if *otherGlass != "" {
		return *otherGlass
	}
	return harness.Glass(t)
}
