package logs

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

// isr-checkpoint says that this replica was in an ISR that lacked some others, and
// how long its log was then. After a crash it lets the controller elect without
// waiting for those others. It is never flushed: without it, the controller waits.
//
// Kafka has no such file.
const lastISRFile = "isr-checkpoint"

type lastISR struct {
	Version        int     `json:"version"`
	PartitionEpoch int32   `json:"partitionEpoch"`
	ISR            []int32 `json:"isr"`
	LogEndOffset   int64   `json:"logEndOffset"`
}

// CheckpointISR writes that file.
func (l *Log) CheckpointISR(current metadata.ISRCheckpoint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastISR = &current
	data, _ := json.Marshal(lastISR{PartitionEpoch: current.PartitionEpoch, ISR: current.ISR, LogEndOffset: l.LogEndOffset()})
	_ = l.diskError(datadir.ReplaceFile(filepath.Join(l.folder, lastISRFile), data))
}

// LastISR returns what CheckpointISR was last given, or nil if records have been
// lost since.
func (l *Log) LastISR() *metadata.ISRCheckpoint {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastISR
}

// restoreLastISR reads the file, and removes it if the log has lost anything that
// it had then, or anything that it had flushed.
func (l *Log) restoreLastISR(recoveryPoint int64) error {
	path := filepath.Join(l.folder, lastISRFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var stored lastISR
	readable := err == nil && json.Unmarshal(data, &stored) == nil && stored.Version == 0 && len(stored.ISR) > 0
	if !readable || l.hole != none || l.LogEndOffset() < max(stored.LogEndOffset, recoveryPoint) {
		l.pending.folder = true
		return datadir.RemoveIfThere(path)
	}
	l.lastISR = &metadata.ISRCheckpoint{PartitionEpoch: stored.PartitionEpoch, ISR: stored.ISR}
	return nil
}
