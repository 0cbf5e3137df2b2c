package logs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACleanShutdownVouchesForOneStart(t *testing.T) {
	f := newFixture(t)
	assert.EqualValues(t, none, f.manager.PreviousEpoch())
	f.manager.Registered(7)
	f.put(sixPairs...)
	require.NoError(t, f.BeginEpoch(3))
	f.restartAfter(f.stop)
	assert.EqualValues(t, 7, f.manager.PreviousEpoch())
	f.restartAfter(f.stop)
	assert.EqualValues(t, 7, f.manager.PreviousEpoch(), "a start that never registered changes nothing")
	f.restartAfter(f.kill)
	assert.EqualValues(t, none, f.manager.PreviousEpoch())
	f.restartAfter(f.stop)
	assert.EqualValues(t, none, f.manager.PreviousEpoch(), "stopping in good order does not make up for the crash")
}

func TestAShutdownIsNotCleanIfTheLogsChangeAfterIt(t *testing.T) {
	for name, change := range map[string]func(f *fixture) error{
		"the folder is removed":      func(f *fixture) error { return os.RemoveAll(f.folder) },
		"the first segment is lost":  func(f *fixture) error { return os.Remove(f.file(0, LogSuffix)) },
		"a middle segment is lost":   func(f *fixture) error { return os.Remove(f.file(2, LogSuffix)) },
		"the last segment is lost":   func(f *fixture) error { return os.Remove(f.file(4, LogSuffix)) },
		"the last batch is cut off":  func(f *fixture) error { return os.Truncate(f.file(4, LogSuffix), pairSize) },
		"the marker has become void": func(f *fixture) error { return os.Truncate(filepath.Join(f.path, cleanShutdownFile), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, segmentBytes(2*pairSize))
			f.manager.Registered(7)
			f.put(sixPairs...)
			f.stop()
			require.NoError(t, change(f))
			require.NoError(t, f.start())
			assert.EqualValues(t, none, f.manager.PreviousEpoch())
		})
	}
}
