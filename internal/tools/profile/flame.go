package profile

import (
	"os"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

// serveFlameGraph runs pprof's own pages, with one tower for each kind of thread.
func serveFlameGraph(samples *profile.Profile) error {
	for _, sample := range samples.Sample {
		sample.Label = map[string][]string{"kind": {kindOf(sample)}}
	}
	// pprof takes its options from the command line and nowhere else. No port means a free one.
	os.Args = []string{"pprof", "-http=127.0.0.1:", "-tagroot=kind", "-symbolize=none", "broker"}
	return driver.PProf(&driver.Options{Fetch: inMemory{samples}})
}

type inMemory struct{ samples *profile.Profile }

// Fetch names no source, so pprof saves no copy in the home folder.
func (m inMemory) Fetch(string, time.Duration, time.Duration) (*profile.Profile, string, error) {
	return m.samples, "", nil
}
