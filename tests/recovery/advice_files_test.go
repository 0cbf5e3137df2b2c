package recovery

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each test provokes a message about a damaged file, and does just what it says. For
// "move the folder out of log.dirs", see damagedAndMovedAway.
func TestAdviceOnDamagedFiles(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(*testing.T){
		"a segment is restored":                   restoreTheSegment,
		"a segment is cut":                        cutTheSegment,
		"the last replica standing is restored":   restoreTheLastStanding,
		"the last replica standing is cut":        cutTheLastStanding,
		"partition.metadata is removed":           removeTheTopicID,
		"each checkpoint is removed":              removeEachCheckpoint,
		"meta.properties is restored":             restoreTheIdentity,
		"partitions without it are moved away":    moveNamelessPartitionsAway,
		"a voter's metadata is moved away":        moveTheMetadataLogAway,
		"the only voter's metadata is put back":   putTheMetadataLogBack,
		"a folder without metadata is moved away": moveTheWholeFolderAway,
	})
}

func restoreTheSegment(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	segment := s.segments(1, partition)[2]
	intact := s.read(segment)
	s.flipByte(segment)
	message := s.refusal(1)
	require.Contains(t, message, segment)
	s.advised(message, `restore the file`)

	s.overwrite(segment, intact)
	s.start(1)
	s.requireWhole()
}

func cutTheSegment(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	segments := s.segments(1, partition)
	data := s.read(segments[2])
	data[len(data)-10] ^= 0xff // in the second of its two batches
	s.overwrite(segments[2], data)
	before := s.contents(1)
	message := s.refusal(1)
	require.Equal(t, before, s.contents(1))

	require.Equal(t, "500", s.cutAsAdvised(message, segments[2], segments[3:]))
	s.giveUp(500)
	s.start(1)
	s.requireWhole()
}

// cutAsAdvised returns the offset from which the message gives the records up.
func (s *scene) cutAsAdvised(message, damaged string, later []string) (offset string) {
	s.t.Helper()
	advice := s.advised(message, `give up the records from offset (\d+) on: cut the file to (\d+) bytes and move the later segments away`)
	size, err := strconv.ParseInt(advice[1], 10, 64)
	require.NoError(s.t, err)
	require.NoError(s.t, os.Truncate(damaged, size))
	for _, segment := range later {
		s.moveAway(segment)
	}
	return advice[0]
}

func restoreTheLastStanding(t *testing.T) {
	s := dwindle(t, separate)
	s.stop(3)
	segment := s.segments(3, partition)[2]
	intact := s.read(segment)
	s.flipByte(segment)
	s.advised(s.refusal(3), `If not, restore the file`)

	s.start(1, 2)
	s.overwrite(segment, intact)
	s.start(3)
	s.requireWhole()
}

// The cut gives up only what no other broker has.
func cutTheLastStanding(t *testing.T) {
	s := dwindle(t, separate)
	s.stop(3)
	segments := s.segments(3, partition)
	s.flipByte(segments[2])
	require.Equal(t, "400", s.cutAsAdvised(s.refusal(3), segments[2], segments[3:]))
	s.giveUp(2000)

	for _, id := range []int32{3, 1, 2} {
		s.start(id)
		s.awaitVerdict()
	}
	s.requireWhole()
}

func removeTheTopicID(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	s.overwrite(s.path(1, partition, "partition.metadata"), []byte("version: 0\ntopic_i"))
	s.remove(s.advised(s.refusal(1), `(\S+) does not hold .* today's topic orders, remove that file`)[0])
	s.start(1)
	s.requireWhole()
}

func removeEachCheckpoint(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.deleteFirstSegment()
	for _, name := range []string{"recovery-point", "log-start", "replication", "cleaner"} {
		s.stop(1)
		checkpoint := s.path(1, name+"-offset-checkpoint")
		s.overwrite(checkpoint, []byte("0\n2\norders 0"))
		s.remove(s.advised(s.refusal(1), `(\S+) is not a whole checkpoint.* Without that file the broker starts and keeps every record`)[0])
		s.start(1)
		s.requireWhole()
	}
}

func restoreTheIdentity(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	backup := s.moveAway(s.path(1, "meta.properties"))
	name := s.advised(s.refusal(1), `but no (\S+) to say .* Restore that file`)[0]
	s.restore(backup, s.path(1, name))
	s.start(1)
	s.requireWhole()
}

func moveNamelessPartitionsAway(t *testing.T) {
	s := newScene(t, separate(t, 3))
	s.stopInTurn()
	s.remove(s.path(3, "meta.properties"))
	s.advised(s.refusal(3), `move the partition folders away`)
	s.moveAway(s.path(3, partition))
	s.moveAway(s.path(3, offsetsPartition))
	s.forgetEvents()
	s.start(3)
	s.awaitVerdict()
	s.startTheRest()
	s.requireWhole()
}

const metadataFolder = "__cluster_metadata-0"

// damageMetadataLog returns the folder that the message then says to move away.
func damageMetadataLog(s *scene, id int32) string {
	file := s.path(id, metadataFolder, "raft.db")
	s.overwrite(file, make([]byte, len(s.read(file))))
	return s.advised(s.refusal(id), `metadata log in (\S+): .* If the quorum has other voters, move that folder away`)[0]
}

func moveTheMetadataLogAway(t *testing.T) {
	s := newScene(t, combined(t, 3))
	s.killAll()
	s.moveAway(damageMetadataLog(s, 3))
	s.startTheRest()
	s.awaitEvent("voter-rejoined", "")
	s.requireWhole()
}

func putTheMetadataLogBack(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	backup := s.moveAway(s.path(1, metadataFolder))
	advice := s.advised(s.refusal(1), `(\S+) holds partitions.* put (\S+) back`)
	s.restore(backup, advice[1])
	s.start(1)
	s.requireWhole()
}

func moveTheWholeFolderAway(t *testing.T) {
	s := newScene(t, combined(t, 1))
	s.stop(1)
	backup := s.moveAway(s.path(1, metadataFolder))
	folder := s.advised(s.refusal(1), `(\S+) holds partitions.* move the whole data folder away to start an empty cluster`)[0]
	moved := s.moveAway(folder)
	s.start(1)
	s.requireNoTopic()

	s.stop(1)
	s.restore(moved, folder)
	s.restore(backup, s.path(1, metadataFolder))
	s.start(1)
	s.requireWhole()
}
