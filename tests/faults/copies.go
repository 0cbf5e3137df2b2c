package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/datadir"
	"glassbroker/internal/cluster"
)

// copies keeps the faults from destroying the last copy of anything that was
// acknowledged, which no broker could survive. It goes by the files, and never by
// what the controller says is in sync: that is what is being tested.
//
// Its lock is held for each change that a fault makes to a data folder.
type copies struct {
	sync.Mutex
	nodes      []*cluster.Node
	backups    map[shelf][]string
	wipedVoter *cluster.Node  // the latest
	tally      map[string]int // of what has been destroyed

	// Since the round began, with every ISR whole:
	staying     map[partition][]int32 // the replicas that no reassignment can remove
	harmed      map[replica]bool
	disturbed   map[partition]bool // a replica was harmed, or may have been moved
	powerWasCut bool
}

type replica struct {
	node   int32
	folder string
}

func newCopies(nodes []*cluster.Node) *copies {
	return &copies{nodes: nodes, backups: map[shelf][]string{}, tally: map[string]int{}}
}

func (c *copies) beginRound(whole view) {
	c.staying = map[partition][]int32{}
	for p, state := range whole {
		c.staying[p] = slices.Clone(state.Replicas)
	}
	c.harmed = map[replica]bool{}
	c.disturbed = map[partition]bool{}
	c.powerWasCut = false
}

// noteMove is called before a reassignment is asked for. A replica that it removes
// may be deleted at any moment, so its files prove nothing.
func (c *copies) noteMove(p partition, target []int32) {
	c.Lock()
	defer c.Unlock()
	c.disturbed[p] = true
	c.staying[p] = slices.DeleteFunc(c.staying[p], func(id int32) bool { return !slices.Contains(target, id) })
}

// giveUp reports whether a stopped node's replicas of some partitions may all be
// destroyed, and if so counts them as gone.
//
// The copies that it relies on may be only in the page cache. They are written
// back, as the kernel may do at any time, so that a power cut cannot finish the job.
func (c *copies) giveUp(victim *cluster.Node, held ...partition) (bool, error) {
	keepers := map[partition][]*cluster.Node{}
	for _, p := range held {
		keepers[p] = c.keepers(victim, p)
		if len(keepers[p]) == 0 {
			return false, nil
		}
	}
	for _, p := range held {
		c.harmed[replica{victim.ID, p.String()}] = true
		c.disturbed[p] = true
		for _, keeper := range keepers[p] {
			if err := writeBack(keeper, folderOf(keeper, p)); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (c *copies) giveUpAll(victim *cluster.Node) (bool, error) {
	held, err := partitionFolders(victim.DataDir())
	if err != nil {
		return false, err
	}
	return c.giveUp(victim, held...)
}

// keepers returns nodes that between them have whatever the victim acknowledged.
func (c *copies) keepers(victim *cluster.Node, p partition) []*cluster.Node {
	others := slices.DeleteFunc(slices.Clone(c.nodes), func(node *cluster.Node) bool {
		return node == victim || !slices.Contains(c.staying[p], node.ID) || c.harmed[replica{node.ID, p.String()}]
	})
	// With three replicas min.insync.replicas is 2, so the first loss is never the last.
	if replicationFactors[p.Topic] == 3 && !c.disturbed[p] && !c.powerWasCut {
		return others
	}
	// An answer may still be on its way, so any batch may turn out to be acknowledged.
	// Two logs that have the same offset in the same epoch agree on all before it.
	batches, _ := readBatchIDs(folderOf(victim, p))
	for _, other := range others {
		theirs, unbroken := readBatchIDs(folderOf(other, p))
		if len(batches) == 0 || slices.Contains(theirs[:unbroken], batches[len(batches)-1]) {
			return []*cluster.Node{other}
		}
	}
	return nil
}

// canSpareVoter allows one blank voter at a time. It takes both of the others to
// give it the metadata back, which arrives as a snapshot.
func (c *copies) canSpareVoter(node *cluster.Node) bool {
	if node.ID > voterCount || c.wipedVoter == nil || c.wipedVoter == node {
		return true
	}
	snapshots, _ := os.ReadDir(filepath.Join(c.wipedVoter.DataDir(), datadir.MetadataFolder, "snapshots")) // it may not be there yet
	return slices.ContainsFunc(snapshots, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".tmp" })
}

type batchID struct {
	epoch int32
	end   int64
}

// readBatchIDs lists the batches in a folder, and says how many come before the
// first missing piece. A file that cannot be read is such a piece.
func readBatchIDs(folder string) (ids []batchID, unbroken int) {
	files, _ := segmentFiles(folder)
	end, broken := int64(0), false
	for _, file := range files {
		base, _ := strconv.ParseInt(strings.TrimSuffix(filepath.Base(file), ".log"), 10, 64)
		data, err := os.ReadFile(file)
		broken = broken || err != nil || base != end
		var batch kmsg.RecordBatch
		for batch.ReadFrom(data) == nil && batch.Magic == 2 {
			end = batch.FirstOffset + int64(batch.LastOffsetDelta) + 1
			ids = append(ids, batchID{batch.PartitionLeaderEpoch, end})
			const beforeLength = 12
			data = data[min(len(data), beforeLength+max(0, int(batch.Length))):]
		}
		if !broken {
			unbroken = len(ids)
		}
	}
	return ids, unbroken
}

func folderOf(node *cluster.Node, p partition) string {
	return filepath.Join(node.DataDir(), p.String())
}

func segmentFiles(folder string) (files []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".log" {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files, err
}

func partitionFolders(dataFolder string) (held []partition, err error) {
	for _, p := range everyPartition {
		_, err := os.Stat(filepath.Join(dataFolder, p.String()))
		if err == nil {
			held = append(held, p)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return held, nil
}
