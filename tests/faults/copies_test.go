package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// layOut gives each node a replica with one batch to a segment. A digit is the
// epoch of the batch at that offset, and a dot is a missing segment.
func layOut(t *testing.T, p partition, replicas ...string) *copies {
	var nodes []*cluster.Node
	var ids []int32
	for i, epochs := range replicas {
		node := &cluster.Node{ID: int32(i + 1), Dir: t.TempDir()}
		nodes, ids = append(nodes, node), append(ids, node.ID)
		require.NoError(t, os.MkdirAll(folderOf(node, p), 0o755))
		for offset, epoch := range epochs {
			if epoch == '.' {
				continue
			}
			batch := kmsg.RecordBatch{FirstOffset: int64(offset), Length: 49, PartitionLeaderEpoch: epoch - '0', Magic: 2}
			file := filepath.Join(folderOf(node, p), fmt.Sprintf("%020d.log", offset))
			require.NoError(t, os.WriteFile(file, batch.AppendTo(nil), 0o644))
		}
	}
	c := newCopies(nodes)
	c.beginRound(view{p: {Replicas: ids}})
	return c
}

func mayGo(t *testing.T, c *copies, id int, p partition) bool {
	given, err := c.giveUp(c.nodes[id-1], p)
	require.NoError(t, err)
	return given
}

func TestAReplicaIsDestroyedOnlyIfAnotherHasAllOfIt(t *testing.T) {
	p := partition{"two", 0}
	for other, want := range map[string]bool{"001": true, "0011": true, "00": false, "002": false, "0.1": false, ".01": false, "": false} {
		assert.Equal(t, want, mayGo(t, layOut(t, p, "001", other), 1, p), "the other has %q", other)
	}
}

func TestTheLastCopyIsSpared(t *testing.T) {
	p := partition{"three", 0}
	c := layOut(t, p, "0000", "000", "000")
	assert.True(t, mayGo(t, c, 1, p), "what it alone has cannot have been acknowledged")
	assert.True(t, mayGo(t, c, 2, p))
	assert.False(t, mayGo(t, c, 3, p))

	c = layOut(t, p, "0000", "000", "000")
	c.powerWasCut = true
	assert.False(t, mayGo(t, c, 1, p), "the others may have had the last batch, and lost it")

	c = layOut(t, p, "000", "000", "000")
	c.noteMove(p, []int32{1, 4, 5})
	assert.False(t, mayGo(t, c, 1, p), "the others are being removed")
}

func TestAPowerCutLeavesTheCopyThatALossReliedOn(t *testing.T) {
	p := partition{"two", 0}
	c := layOut(t, p, "00", "00")
	require.True(t, mayGo(t, c, 1, p))
	_, err := cutPower(c.nodes[1], gone, nil)
	require.NoError(t, err)
	_, unbroken := readBatchIDs(folderOf(c.nodes[1], p))
	assert.Equal(t, 2, unbroken)
}
