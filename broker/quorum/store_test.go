package quorum

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

func TestAStaleChangeNeverApplies(t *testing.T) {
	current := state{epoch: 5, raftTerm: 5, image: &metadata.Image{Version: 9}}
	change := func(epoch int32, version int64, raftTerm uint64) error {
		_, err := current.next(Entry{Epoch: epoch, Version: version, Records: []metadata.Record{topic("t")}}, raftTerm)
		return err
	}
	assert.NoError(t, change(5, 10, 5))
	assert.ErrorIs(t, change(4, 10, 5), errFenced, "decided by an earlier controller")
	assert.ErrorIs(t, change(5, 9, 5), errFenced, "decided on an older image")
	assert.ErrorIs(t, change(5, 10, 7), errFenced, "appended after losing and winning an election")
}

func TestASnapshotAndTheLogAfterItRebuildTheImage(t *testing.T) {
	c := newCluster(t, 1)
	c.start(0)
	_, term := c.lead()
	_, err := term.Commit([]metadata.Record{topic("before")})
	require.NoError(t, err)
	require.NoError(t, c.stores[0].Load().raft.Load().Snapshot().Error())
	want, err := term.Commit([]metadata.Record{topic("after")})
	require.NoError(t, err)
	term.Close()

	c.crash(0)
	c.start(0)
	assert.Equal(t, want, c.image())
}

func TestALeaderWithoutAMajorityCommitsNothing(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1, 2)
	leader, term := c.lead()
	defer term.Close()
	c.crash((leader+1)%3, (leader+2)%3)
	_, err := term.Commit([]metadata.Record{topic("t")})
	assert.Error(t, err)
	<-term.Ended()
	c.awaitEvent("quorum-leader-lost")
}

func TestAFollowerSaysOnlyThatItDoesNotHearItsLeader(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1, 2)
	c.crash(c.commit(topic("first")))
	c.awaitEvent("quorum-leader-unheard")
}

func TestDescribeShowsAFollowerFallBehind(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1, 2)
	c.commit(topic("first"))
	c.crash(2)
	c.eventually("voter 2 to lag", func() bool {
		status := c.stores[c.commit(topic("second"))].Load().Describe()
		return status.Voters[0].EndOffset == status.HighWatermark && status.Voters[1].EndOffset == status.HighWatermark &&
			status.Voters[2].EndOffset < status.HighWatermark
	})
}

func TestVotersMayMoveButNotChange(t *testing.T) {
	c := newCluster(t, 1)
	c.start(0)
	c.commit(topic("kept"))
	c.crash(0)

	c.voters = append(c.voters, config.Voter{ID: 1, Address: c.voters[0].Address})
	assert.ErrorContains(t, c.open(0), "started with the voters [0], but controller.quorum.voters now names [0 1]")

	c.voters = []config.Voter{{ID: 0, Address: "127.0.0.1:0"}}
	c.start(0)
	assert.Equal(t, []string{"kept"}, c.image().TopicNames())
}

func TestANewerFormatIsRefused(t *testing.T) {
	c := newCluster(t, 1)
	c.start(0)
	c.commit(topic("t"))
	newer := metadata.FormatVersion + 1
	require.NoError(t, c.stores[0].Load().disk.Set(labelKey, fmt.Appendf(nil, `{"format":%d,"voters":[0]}`, newer)))
	c.crash(0)
	assert.ErrorContains(t, c.open(0), fmt.Sprint("has format ", newer))
}

func TestAnOlderFormatIsOpenedAndLabelledAsTodays(t *testing.T) {
	c := newCluster(t, 1)
	c.start(0)
	c.commit(topic("kept"))
	require.NoError(t, c.stores[0].Load().disk.Set(labelKey, []byte(`{"format":1,"voters":[0]}`)))
	c.crash(0)
	c.start(0)
	assert.Equal(t, []string{"kept"}, c.image().TopicNames())
	stored, err := c.stores[0].Load().disk.Get(labelKey)
	require.NoError(t, err)
	assert.JSONEq(t, fmt.Sprintf(`{"format":%d,"voters":[0]}`, metadata.FormatVersion), string(stored))
}

func TestADamagedLogStopsTheStartWithAdvice(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut short":   func(data []byte) []byte { return data[:3*os.Getpagesize()] },
		"overwritten": func(data []byte) []byte { clear(data[2*os.Getpagesize():]); return data },
		"not a log":   func(data []byte) []byte { return make([]byte, len(data)) },
	} {
		c := newCluster(t, 1)
		c.start(0)
		for i := range 20 {
			c.commit(topic(fmt.Sprint("topic-", i)))
		}
		c.crash(0)
		file := filepath.Join(c.paths[0], datadir.MetadataFolder, LogFile)
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, damage(data), 0o600))
		assert.ErrorContains(t, c.open(0), "move that folder away", name)
	}
}
