package metadatalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
	"glassbroker/broker/security"
)

func TestTheLogOfARunningNode(t *testing.T) {
	folder, err := datadir.Open(t.TempDir(), 1)
	require.NoError(t, err)
	defer folder.Close()
	store, err := quorum.Open(&config.Broker{NodeID: 1, Voters: []config.Voter{{ID: 1}}}, folder, security.Dialer{})
	require.NoError(t, err)
	defer store.Close()
	term, err := store.Lead(t.Context())
	require.NoError(t, err)
	defer term.Close()
	_, err = term.Commit([]metadata.Record{{Topic: &metadata.TopicRecord{Name: "orders"}}, {NextProducerID: 1000}})
	require.NoError(t, err)

	var out strings.Builder
	require.NoError(t, dump(&out, folder.Path))
	assert.Equal(t, `offset: 0 epoch: 1 payload: {"voters":[1]}
offset: 1 epoch: 2 payload: {"noOp":true}
offset: 2 epoch: 2 payload: {"leaderChange":1}
offset: 3 epoch: 2 payload: {"topic":{"name":"orders","id":"AAAAAAAAAAAAAAAAAAAAAA"}}
offset: 3 epoch: 2 payload: {"nextProducerId":1000}
`, out.String())
}

func TestAFolderWithoutALog(t *testing.T) {
	assert.ErrorContains(t, dump(&strings.Builder{}, t.TempDir()), "has the controller role")
}
