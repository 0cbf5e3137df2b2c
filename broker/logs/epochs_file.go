package logs

import (
	"fmt"
	"path/filepath"
	"slices"
	"sort"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

const epochsFile = "leader-epoch-checkpoint"

// before keeps the epochs that start below offset.
func (e Epochs) before(offset int64) Epochs {
	return e[:sort.Search(len(e), func(i int) bool { return e[i].Offset >= offset })]
}

// from forgets what lies below a new start of the log.
func (e Epochs) from(start int64) Epochs {
	if len(e.before(start)) == 0 {
		return e
	}
	return append(Epochs{{e.At(start), start}}, e[len(e.before(start+1)):]...)
}

// with adds an epoch. One that never got a record gives way to it.
func (e Epochs) with(epoch int32, offset int64) Epochs {
	if epoch < 0 || epoch == e.Latest() {
		return e
	}
	e = e.before(offset)
	for e.Latest() > epoch {
		e = e[:len(e)-1]
	}
	if epoch == e.Latest() {
		return e
	}
	return append(slices.Clip(e), EpochStart{epoch, offset})
}

// Epochs returns the log's history of leaders.
func (l *Log) Epochs() Epochs {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.epochs
}

// BeginEpoch notes that this broker leads from the end of the log on.
func (l *Log) BeginEpoch(epoch int32) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return err
	}
	l.hole = none // a leader's log is the truth, whatever it lacks
	l.raiseStart(l.segments[0].baseOffset)
	l.setEpochs(l.epochs.with(epoch, l.LogEndOffset()))
	// If this leader is to commit records of earlier epochs, its own epoch must
	// reach the disk first. Otherwise its log could later rank below one that
	// lacks them. Counting those records as unflushed sees to that.
	l.recoveryPoint.Store(min(l.RecoveryPoint(), l.HighWatermark()))
	l.epochsBegun++
	return nil
}

// setEpochs does not wait for the disk. Every batch carries its epoch, so the
// file has to be right only for what is flushed, and a flush sees to that.
func (l *Log) setEpochs(epochs Epochs) {
	if !slices.Equal(epochs, l.epochs) {
		l.epochs, l.pending.epochsUnwritten = epochs, true
		_ = l.diskError(l.saveEpochs())
	}
}

func (l *Log) saveEpochs() error {
	if !l.pending.epochsUnwritten {
		return nil
	}
	var lines []string
	for _, start := range l.epochs {
		lines = append(lines, fmt.Sprint(start.Epoch, start.Offset))
	}
	if err := datadir.ReplaceFile(filepath.Join(l.folder, epochsFile), datadir.FormatCheckpoint(lines)); err != nil {
		return err
	}
	l.pending.epochsUnwritten, l.pending.epochs = false, true
	return nil
}

// saveOrRemoveEpochs lets a flush go ahead on a full disk. An old file would be
// believed at the next start, while a missing one is worked out from the batches.
func (l *Log) saveOrRemoveEpochs() error {
	if l.diskError(l.saveEpochs()) == nil {
		return nil
	}
	l.pending.epochs, l.pending.folder = false, true
	return datadir.RemoveIfThere(filepath.Join(l.folder, epochsFile))
}

// restoreEpochs believes the file for what was flushed, and the batches for the
// rest. Without a readable file, it asks all the batches.
func (l *Log) restoreEpochs(checkpointedStart int64) error {
	var epochs Epochs
	err := datadir.ReadCheckpoint(filepath.Join(l.folder, epochsFile), func(line string) error {
		var start EpochStart
		_, err := fmt.Sscan(line, &start.Epoch, &start.Offset)
		epochs = epochs.with(start.Epoch, start.Offset)
		return err
	})
	if err == nil {
		l.findMissingFront(epochs, checkpointedStart)
	}
	trusted := l.RecoveryPoint()
	if l.epochs = epochs; err != nil {
		trusted, l.pending.epochsUnwritten = 0, true
	}
	if l.hole != none {
		trusted = max(trusted, l.segments[0].baseOffset) // only the file remembers a lost first segment
	}
	inFile := epochs
	epochs = epochs.before(trusted)
	if err := l.replay(trusted, func(batch records.Batch) { epochs = epochs.with(batch.LeaderEpoch(), batch.BaseOffset()) }); err != nil {
		return err
	}
	if last := len(inFile) - 1; last >= 0 && inFile[last].Offset == l.LogEndOffset() && inFile[last].Epoch > epochs.Latest() {
		epochs = epochs.with(inFile[last].Epoch, l.LogEndOffset()) // it led, and nobody wrote
	}
	l.setEpochs(epochs.from(l.LogStartOffset()))
	return nil
}

// noteEpoch begins a new entry if the batch is the first from its leader.
func (l *Log) noteEpoch(batch records.Batch) {
	if batch.LeaderEpoch() != l.epochs.Latest() {
		l.setEpochs(l.epochs.with(batch.LeaderEpoch(), batch.BaseOffset()))
	}
}

// At is the epoch that an offset belongs to, or -1.
func (e Epochs) At(offset int64) int32 { return e.before(offset + 1).Latest() }
