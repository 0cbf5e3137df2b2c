package main

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var troubled struct {
	once   sync.Once
	binary string
	err    error
}

// single is one node on a troubled disk, with a topic, a group, and a note of all
// that it has acknowledged.
type single struct {
	*testing.T
	node      *cluster.Node
	conn      *harness.Conn
	group     *harness.Member
	topic     string
	records   []record
	committed int64
}

func startSingle(t *testing.T) *single {
	harness.GlassOnly(t, "its disk is replaced when it is built")
	t.Parallel()
	troubled.once.Do(func() { troubled.binary, troubled.err = build(context.Background(), harness.Scratch(), nil) })
	require.NoError(t, troubled.err)
	s := &single{T: t, node: harness.Start(t, cluster.Spec{Glass: troubled.binary}).Brokers[0], committed: -1}
	s.conn = harness.Dial(t, s.node.Address)
	s.topic = s.conn.Topic(1, "segment.bytes=1048576")
	s.group = s.conn.Member("readers", s.topic)
	return s
}

func (s *single) write(count int) {
	for range count {
		value := harness.Name(s.T) + strings.Repeat(".", 100_000)
		s.records = append(s.records, record{s.conn.Append(s.topic, value), value})
		s.committed++
		harness.OK(s.T, s.group.Commit(0, s.committed))
	}
}

func (s *single) restart() {
	s.node.Kill()
	require.NoError(s, setTrouble(s.node, noTrouble))
	require.NoError(s, s.node.Start(harness.Context(s.T)))
	s.conn = harness.Dial(s.T, s.node.Address)
	s.conn.AwaitLeaders(s.topic)
	s.group.FindCoordinator(s.conn)
}

func (s *single) cutPower(how ruin) (lostBytes int64) {
	lostBytes, err := cutPower(s.node, how, rand.New(rand.NewPCG(1, 2)))
	require.NoError(s, err)
	s.restart()
	return lostBytes
}

// requireWhole looks at the files and at what a consumer gets, and returns the latter.
func (s *single) requireWhole() []record {
	served := plain(s.conn.ReadAll(s.topic, 0))
	stored, err := readSegments(s.node, partition{s.topic, 0})
	require.NoError(s, err)
	require.Equal(s, len(stored), sharedPrefix(stored, served), "the files hold more than is served")
	for _, r := range s.records {
		require.True(s, r.Offset < int64(len(served)) && served[r.Offset] == r, "offset %d was acknowledged and is gone", r.Offset)
	}
	require.Equal(s, s.committed, s.group.Committed(0))
	return served
}

func (s *single) requireRefusals() {
	for range 2 {
		harness.Code(s.T, kerr.KafkaStorageError, s.conn.Produce(s.topic, harness.NewBatch("refused")).ErrorCode)
		harness.Code(s.T, kerr.NotCoordinator, s.group.Commit(0, s.committed+1))
	}
}

func TestAFullDiskOrAFailedWriteIsRefusedAndLeavesTheLogWhole(t *testing.T) {
	for _, trouble := range []trouble{fullDisk, failedWrite} {
		t.Run(string(trouble), func(t *testing.T) {
			s := startSingle(t)
			s.write(10)
			require.NoError(t, setTrouble(s.node, trouble))
			s.requireRefusals()
			rolls := harness.NewBatch(strings.Repeat("refused ", 20_000))
			harness.Code(t, kerr.KafkaStorageError, s.conn.Produce(s.topic, rolls).ErrorCode)
			assert.Len(t, s.requireWhole(), 10, "reading goes on")

			require.NoError(t, setTrouble(s.node, noTrouble))
			s.write(3)
			assert.Len(t, s.requireWhole(), 13, "writing goes on, with no restart")
			s.cutPower(gone)
			assert.Len(t, s.requireWhole(), 13)
		})
	}
}

func TestAFullDiskAcknowledgesNoNewTopic(t *testing.T) {
	s := startSingle(t)
	s.write(1)
	require.NoError(t, setTrouble(s.node, fullDisk))
	request := &kmsg.CreateTopicsRequest{Version: 5, TimeoutMillis: 1000, Topics: []kmsg.CreateTopicsRequestTopic{harness.NewTopic("new", 1, 1)}}
	if response, err := ask(t.Context(), s.node.Address, request); err == nil {
		assert.NotZero(t, response.Topics[0].ErrorCode)
	}
	harness.WaitFor(t, "whether the node runs", false, s.node.Running)
	assert.Contains(t, s.node.Output(), "no space left on device")
	s.restart()
	s.requireWhole()
	s.conn.Topic(1)
}

func TestAFailedSyncIsRefusedUntilARestart(t *testing.T) {
	s := startSingle(t)
	s.write(2)
	require.NoError(t, setTrouble(s.node, failedSync))
	s.requireRefusals()
	require.NoError(t, setTrouble(s.node, noTrouble))
	s.requireRefusals()

	// The page cache outlives the process, with the bytes whose sync failed. If the
	// restart builds on them while the disk lacks them, the power cut takes all that follows.
	s.restart()
	s.write(2)
	s.cutPower(gone)
	s.requireWhole()
}

func TestLosingAllUnsyncedBytesLosesNothingAcknowledged(t *testing.T) {
	for _, how := range []ruin{gone, torn, zeroed} {
		t.Run(string(how), func(t *testing.T) {
			s := startSingle(t)
			for _, count := range []int{1, 10, 1} { // a new folder, a new segment, and neither
				s.write(count)
				unsynced := harness.Produce(s.topic, 0, harness.NewBatch("acks=1").Bytes())
				unsynced.Acks = 1
				harness.OK(t, harness.Ask(s.conn, harness.ProduceVersion, unsynced).Topics[0].Partitions[0].ErrorCode)
				lostBytes := s.cutPower(how)
				assert.True(t, lostBytes > 0 || how == torn, "the power cut had nothing to take")
				s.requireWhole()
			}
		})
	}
}
