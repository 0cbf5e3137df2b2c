package replication

import (
	"bytes"
	"errors"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/records"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
)

// leaderOnDisk is a real manager, on which broker 1 leads the only replica of orders-0.
type leaderOnDisk struct {
	*Manager
	image     *metadata.Image
	partition *Partition
}

func startLeaderOnDisk(t *testing.T) leaderOnDisk {
	cfg, _, err := config.Load("", nil, []string{"log.dirs=" + t.TempDir()})
	require.NoError(t, err)
	folder, err := datadir.Open(cfg.LogDir, cfg.NodeID)
	require.NoError(t, err)
	scheduler := threads.NewScheduler(1)
	logManager, err := logs.OpenManager(folder, cfg, scheduler)
	require.NoError(t, err)
	nowhere := peers.NewController(cfg.NodeID, func() ([]string, error) { return nil, errors.New("there is no controller") }, security.Dialers{})
	m := NewManager(cfg, logManager, nowhere, scheduler)
	t.Cleanup(func() {
		scheduler.Stop()
		m.Close()
		require.NoError(t, errors.Join(logManager.Close(), folder.Close()))
	})

	image := new(metadata.Image).Apply([]metadata.Record{
		{Broker: &metadata.Broker{ID: 1}},
		{Topic: &metadata.TopicRecord{Name: "orders", ID: metadata.NewUUID()}},
		ledBy(1, 0),
	})
	m.Apply(image)
	partition, err := m.Leader(metadata.TopicPartition{Topic: "orders"})
	require.NoError(t, err)
	return leaderOnDisk{Manager: m, image: image, partition: partition}
}

func ledBy(leader, epoch int32) metadata.Record {
	state := metadata.Partition{Replicas: []int32{1}, ISR: []int32{1}, Leader: leader, LeaderEpoch: epoch, PartitionEpoch: epoch}
	return metadata.Record{Partition: &metadata.PartitionRecord{Topic: "orders", State: state}}
}

// fetchBy returns a fetch from the start of the log, by a follower or with -1 a consumer.
func (l leaderOnDisk) fetchBy(follower int32, wait time.Duration) *Fetch {
	entry := &FetchPartition{TopicPartition: orders, Position: Position{CurrentLeaderEpoch: anyEpoch, LastFetchedEpoch: -1}, MaxBytes: 1000}
	return &Fetch{ReplicaID: follower, MaxWait: wait, MinBytes: 1, MaxBytes: 1000, Partitions: []*FetchPartition{entry}}
}

// A completion may take a group's lock, or write to another partition. Under the
// manager's lock that would hold up every later image, or wait for itself.
func TestAnImageFinishesRequestsWithoutTheManagersLock(t *testing.T) {
	for name, change := range map[string]metadata.Record{
		"the leader changes":   ledBy(metadata.NoLeader, 1),
		"the topic is deleted": {RemoveTopic: &metadata.TopicRecord{Name: "orders"}},
	} {
		t.Run(name, func(t *testing.T) {
			l := startLeaderOnDisk(t)
			if change.RemoveTopic != nil {
				change.RemoveTopic.ID = l.image.Topics["orders"].ID
			}
			wasFree := make(chan bool, 1)
			l.Fetch(l.fetchBy(-1, time.Hour), func() {
				free := l.mu.TryLock()
				if free {
					l.mu.Unlock()
				}
				wasFree <- free
			})
			require.Empty(t, wasFree, "the fetch should be waiting")

			l.Apply(l.image.Apply([]metadata.Record{change}))
			require.Len(t, wasFree, 1, "the fetch should have ended")
			require.True(t, <-wasFree, "the completion ran under the manager's lock")
		})
	}
}

// buggyLog panics at one of the test's calls, when callsLeft reaches 0.
type buggyLog struct {
	partitionLog
	callsLeft atomic.Int32
}

func (b *buggyLog) Failed() error {
	b.call()
	return b.partitionLog.Failed()
}

func (b *buggyLog) HighWatermark() int64 {
	b.call()
	return b.partitionLog.HighWatermark()
}

// call spares the manager's own threads, where nothing recovers.
func (b *buggyLog) call() {
	if bytes.Contains(debug.Stack(), []byte("testing.tRunner")) && b.callsLeft.Add(-1) == 0 {
		panic("a bug")
	}
}

// A handler recovers from a panic and takes the next request. If the panic left the
// partition locked, every handler that touched it afterwards would be lost.
func TestAPanicInARequestLeavesThePartitionUnlocked(t *testing.T) {
	batch := func() []byte { return records.NewBatch([]records.Record{{Value: []byte("a")}}, time.Now()) }
	for name, request := range map[string]func(l leaderOnDisk){
		"produce": func(l leaderOnDisk) {
			l.Produce(&Produce{Acks: AcksAll, Partitions: []*ProducePartition{{TopicPartition: orders, Records: batch()}}}, func() {})
		},
		"consumer's fetch": func(l leaderOnDisk) { l.Fetch(l.fetchBy(-1, 0), func() {}) },
		"follower's fetch": func(l leaderOnDisk) { l.Fetch(l.fetchBy(2, 0), func() {}) },
		"list offsets":     func(l leaderOnDisk) { _, _ = l.partition.OffsetAt(Latest, anyEpoch) },
		"end of an epoch":  func(l leaderOnDisk) { _, _ = l.partition.EndOfEpoch(0, anyEpoch) },
		"describe":         func(l leaderOnDisk) { l.Statuses() },
		"delete records": func(l leaderOnDisk) {
			l.DeleteRecords([]*Deletion{{TopicPartition: orders, Before: Latest}}, 0, func() {})
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := startLeaderOnDisk(t)
			log := &buggyLog{partitionLog: l.partition.replica.log}
			l.partition.replica.log = log

			// The panic comes at the first call, then at the second, until none is left.
			panicsAt := int32(1)
			for log.callsLeft.Store(panicsAt); recovers(func() { request(l) }); log.callsLeft.Store(panicsAt) {
				requireUnlocked(t, l.partition, panicsAt)
				panicsAt++
			}
			log.callsLeft.Store(0)
			require.Greater(t, panicsAt, int32(1), "the request never reached the log")
		})
	}
}

func recovers(handle func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	handle()
	return false
}

// requireUnlocked has to wait, since a flush in the background takes the lock too.
func requireUnlocked(t *testing.T, p *Partition, call int32) {
	defer p.mu.Unlock() // a lock that was left behind as well, or the manager could not close
	require.Eventually(t, p.mu.TryLock, 30*time.Second, time.Millisecond, "still locked after a panic in call %d", call)
}
