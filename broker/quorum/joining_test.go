package quorum

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

func TestWhatAVoterMayDo(t *testing.T) {
	for _, c := range []struct {
		rule   string
		own    standing
		others []standing
		voters int
		want   action
	}{
		{"a lone voter needs nobody", blank, nil, 1, becomeFounder},
		{"blank voters found a cluster together", blank, []standing{blank, founder}, 3, becomeFounder},
		{"a blank majority is not enough", blank, []standing{blank}, 3, wait},
		{"a blank voter waits for a leader", blank, []standing{veteran, veteran}, 3, wait},
		{"one member outweighs any blank voters", blank, []standing{blank, veteran}, 3, wait},
		{"of two voters the other has everything", blank, []standing{veteran}, 2, becomeFounder},
		{"no election while one is still blank", founder, []standing{founder, blank}, 3, wait},
		{"founders elect", founder, []standing{founder, founder}, 3, vote},
		{"a founder has forgotten nothing", founder, []standing{veteran}, 3, vote},
		{"a member needs nobody", veteran, nil, 3, vote},
	} {
		assert.Equal(t, c.want, nextAction(c.own, c.others, c.voters), c.rule)
	}
}

func TestANewClusterWaitsForEveryVoter(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1)
	c.awaitEvent("quorum-awaits-voters")
	assert.False(t, c.voting(0) || c.voting(1))
	c.start(2)
	c.commit(topic("first"))
}

// Voters 0 and 1 commit a topic that 2 misses. If 1, wiped, voted for 2, the
// topic would be gone although a majority had stored it.
func TestAWipedVoterDoesNotElectAStaleOne(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1, 2)
	c.commit(topic("old"))
	c.eventually("the third voter", func() bool { return c.voting(2) && c.stores[2].Load().Describe().Epoch > 1 })
	c.crash(2)
	c.commit(topic("recent"))
	c.crash(0)
	c.wipe(1)

	c.start(1, 2)
	c.awaitEvent("voter-awaits-leader")
	assert.False(t, c.voting(1))
	assert.EqualValues(t, -1, c.stores[2].Load().Describe().Leader)

	c.start(0)
	c.eventually("the wiped voter", func() bool { return c.voting(1) })
	c.crash(0, 1)
	c.start(1)
	assert.Equal(t, []string{"old", "recent"}, c.image().TopicNames())
}

func TestAWipedMajorityStartsNoSecondCluster(t *testing.T) {
	c := newCluster(t, 3)
	c.start(0, 1, 2)
	leader := c.commit(topic("kept"))
	a, b := (leader+1)%3, (leader+2)%3
	c.wipe(a)
	c.wipe(b)
	c.start(a, b)
	c.awaitEvent("voter-awaits-leader")
	assert.False(t, c.voting(a) || c.voting(b))
}

func TestWipingEachVoterInTurnLosesNothing(t *testing.T) {
	for _, size := range []int{2, 3} {
		c := newCluster(t, size)
		for id := range size {
			c.start(id)
		}
		clusterID := metadata.NewUUID().String()
		c.commit(metadata.Record{ClusterID: clusterID}, topic("kept"))
		for id := range size {
			c.wipe(id)
			c.start(id)
			c.eventually("the cluster id", func() bool { return c.stores[id].Load().folder.ClusterID() == clusterID })
		}
		assert.Equal(t, []string{"kept"}, c.image().TopicNames())
	}
}

func TestPartitionsWithoutMetadataStopTheStart(t *testing.T) {
	c := newCluster(t, 1)
	c.start(0)
	c.commit(metadata.Record{ClusterID: metadata.NewUUID().String()})
	c.crash(0)
	require.NoError(t, os.Mkdir(filepath.Join(c.paths[0], "orders-0"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(c.paths[0], "orders-0", "00000000000000000000.log"), nil, 0o644))
	require.NoError(t, os.RemoveAll(filepath.Join(c.paths[0], datadir.MetadataFolder)))
	c.start(0)
	_, err := c.stores[0].Load().Lead(t.Context())
	assert.ErrorContains(t, err, "such as orders-0")
}

func TestOnlyTheSameQuorumIsAdmitted(t *testing.T) {
	const format = metadata.FormatVersion
	c := newCluster(t, 1)
	c.start(0)
	ours := metadata.NewUUID().String()
	c.commit(metadata.Record{ClusterID: ours})
	store := c.stores[0].Load()
	assert.NoError(t, store.admit(hello{Format: format, ClusterID: ours, Voters: []int32{0}}))
	assert.NoError(t, store.admit(hello{Format: format, Voters: []int32{0}}))
	assert.ErrorContains(t, store.admit(hello{Format: format, ClusterID: "theirs", Voters: []int32{0}}), "to cluster "+ours)
	assert.ErrorContains(t, store.admit(hello{Format: format, To: 2, Voters: []int32{0}}), "looked for voter 2")
	assert.ErrorContains(t, store.admit(hello{Format: format, Voters: []int32{0, 1}}), "must be the same")
	for _, other := range []int{format - 1, format + 1} {
		assert.ErrorContains(t, store.admit(hello{Format: other, Voters: []int32{0}}), "must run the same version")
	}
}
