package logs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

func (f *fixture) strays() []string {
	folders, _ := filepath.Glob(filepath.Join(f.path, "*"+straySuffix))
	return folders
}

func (f *fixture) open(topicID metadata.UUID) {
	var err error
	f.Log, err = f.manager.Open(orders, topicID, f.settings)
	require.NoError(f.t, err)
}

func TestAFolderThatWasSetAsideIsTakenBack(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.put(sixPairs...)
	require.NoError(t, f.manager.SetAside(f.Log))
	f.open(ordersID)
	assert.Equal(t, sixPairs, f.pairs())

	require.NoError(t, f.manager.SetAside(f.Log))
	f.restartAfter(f.stop)
	assert.Equal(t, sixPairs, f.pairs(), "after a restart")
	assert.Empty(t, f.strays())
}

func TestTwoTopicsOfOneNameKeepTheirOwnRecords(t *testing.T) {
	f := newFixture(t)
	f.put("old=1", "old=2")
	f.open(metadata.UUID{2})
	assert.Empty(t, f.pairs())
	f.put("new=1")
	f.open(ordersID)
	assert.Equal(t, []string{"old=1", "old=2"}, f.pairs())
	f.open(metadata.UUID{2})
	assert.Equal(t, []string{"new=1"}, f.pairs())
}

func TestAStrayDoesNotInheritTheStartOfTheTopicThatItReplaces(t *testing.T) {
	f := newFixture(t)
	f.put("old=1", "old=2")
	f.open(metadata.UUID{2})
	f.put(sixPairs...)
	require.NoError(t, f.AdvanceStartOffset(4))
	require.NoError(t, f.KeepOffsets())
	f.open(ordersID)
	f.restartAfter(f.kill)
	assert.Equal(t, []string{"old=1", "old=2"}, f.pairs())
}

func TestAStrayThatSomebodyDeletedStartsEmpty(t *testing.T) {
	f := newFixture(t)
	f.put("a=1")
	require.NoError(t, f.manager.SetAside(f.Log))
	require.NoError(t, os.RemoveAll(f.strays()[0]))
	f.open(ordersID)
	f.put("b=2")
	assert.Equal(t, []string{"b=2"}, f.pairs())
}

func TestADamagedStrayIsRefusedAndStaysWhereItIs(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	require.NoError(t, f.manager.SetAside(f.Log))
	before := f.strays()
	f.edit(fileName(before[0], 0, LogSuffix), flipByte(2*pairSize-2))
	_, err := f.manager.Open(orders, ordersID, f.settings)
	assert.ErrorContains(t, err, "is damaged at position")
	assert.Equal(t, before, f.strays())
	assert.NoDirExists(t, f.folder)
}
