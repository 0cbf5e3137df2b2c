package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// audit runs the checker on all that has happened so far, while the clients go on.
// A cluster that fails to recover is checked too, as that often shows why.
func (s *stage) audit(ctx context.Context, patience time.Duration) findings {
	h := s.snapshot()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, stuck := s.awaitRecovery(waiting)
	if stuck == nil {
		stuck = s.awaitCopiers(waiting, h.Sends)
	}
	copying := s.snapshot()
	unstable := s.awaitStable(ctx, patience)

	reading, cancel := context.WithTimeout(ctx, harness.Patience)
	defer cancel()
	logs, err := s.readLogs(reading, partitions)
	copies, errOfCopies := s.readLogs(reading, outputs)
	if err != nil || errOfCopies != nil {
		return findings{noRecovery: {fmt.Sprint(cmp.Or(stuck, err, errOfCopies))}}
	}
	later := s.snapshot()
	found := check(h, logs, later.Sends)
	found.checkTransactions(copying, copies, later.Transactions)
	if unstable != nil {
		found.add(stableStuck, "%v", unstable)
	}
	if stuck == nil && len(found) == 0 {
		if err := s.awaitReaders(ctx, patience, h.Sends); err != nil {
			found.add(neverProcessed, "%v", err)
		}
	}
	if stuck != nil {
		found.add(noRecovery, "%v", stuck)
	}
	for _, node := range s.Brokers {
		// A handler survives its panic, and a fault's restart would hide any other.
		if strings.Contains(node.Output(), "panic") {
			found.add(noRecovery, "node %d has panicked: see its output.log", node.ID)
		}
	}
	return found
}

func (s *stage) readLogs(ctx context.Context, wanted []partition) (map[partition]stored, error) {
	logs := map[partition]stored{}
	for _, p := range wanted {
		err := cluster.Wait(ctx, func() (err error) {
			logs[p], err = s.readReplicas(ctx, p)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return logs, nil
}

// readReplicas reads a partition up to its high watermark, from the files of each
// replica.
func (s *stage) readReplicas(ctx context.Context, p partition) (stored, error) {
	state, err := s.state(ctx, p)
	if err != nil {
		return stored{}, err
	}
	end, err := s.end(ctx, p, highWatermark)
	if err != nil {
		return stored{}, err
	}
	log := stored{state.Leader, map[int32][]record{}}
	for _, id := range state.Replicas {
		records, err := readSegments(s.Node(id), p)
		if err != nil {
			return stored{}, err
		}
		records = slices.DeleteFunc(records, func(r record) bool { return r.Offset >= end })
		log.replicas[id] = records
	}
	// A follower that is merely slow gets time. One that has other records does not.
	for id, records := range log.replicas {
		if leaders := log.replicas[log.leader]; sharedPrefix(records, leaders) < min(len(records), len(leaders)) {
			return log, nil
		} else if len(records) < len(leaders) {
			err = fmt.Errorf("broker %d has %d of the %d records of %v", id, len(records), len(leaders), p)
		}
	}
	return log, err
}

// The ends of a log, as the isolation levels that ask for them.
const (
	highWatermark    int8 = 0
	lastStableOffset int8 = 1
)

func (s *stage) end(ctx context.Context, p partition, which int8) (int64, error) {
	state, err := s.state(ctx, p)
	if err != nil {
		return 0, err
	}
	request := harness.ListOffsets(p.Topic, p.Index, harness.Latest)
	request.Version, request.IsolationLevel, request.Topics[0].Partitions[0].CurrentLeaderEpoch = 6, which, state.LeaderEpoch
	listed, err := ask[*kmsg.ListOffsetsResponse](ctx, s.Node(state.Leader).Address, request)
	if err != nil {
		return 0, err
	}
	end := listed.Topics[0].Partitions[0]
	if err := kerr.ErrorForCode(end.ErrorCode); err != nil {
		return 0, fmt.Errorf("the end of %v: %w", p, err)
	}
	return end.Offset, nil
}

// state is the newest word that any broker has on a partition with a leader.
func (s *stage) state(ctx context.Context, p partition) (newest kmsg.MetadataResponseTopicPartition, err error) {
	for _, node := range s.Brokers {
		if v, err := s.view(ctx, node.Address); err == nil && v[p].LeaderEpoch >= newest.LeaderEpoch {
			newest = v[p]
		}
	}
	if newest.Leader <= 0 {
		return newest, fmt.Errorf("%v has no leader", p)
	}
	return newest, nil
}

// readSegments decodes a replica's files with the client's code, checksums included.
func readSegments(node *cluster.Node, p partition) ([]record, error) {
	files, err := segmentFiles(folderOf(node, p))
	if err != nil {
		return nil, err
	}
	var records []record
	for _, file := range files {
		batches, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		decoded, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{KeepControlRecords: true},
			&kmsg.FetchResponseTopicPartition{RecordBatches: batches}, kgo.DefaultDecompressor(), nil)
		if decoded.Err != nil {
			return nil, fmt.Errorf("%s of %v on broker %d: %w", filepath.Base(file), p, node.ID, decoded.Err)
		}
		records = append(records, plain(decoded.Records)...)
	}
	return records, nil
}
