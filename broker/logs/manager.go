package logs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// Manager holds all the logs of a data folder, and runs their housekeeping.
//
// In Kafka: LogManager. Lab 5.
type Manager struct {
	path       string
	config     *config.Broker
	background func(name string, task func())
	cleaner    *threads.Thread
	reported   events.Once

	previousEpoch int64
	brokerEpoch   atomic.Int64

	changing sync.Mutex // one folder is made or removed at a time; guards strays
	strays   map[strayKey]string

	// changes counts what must be checkpointed, and kept how much of that has been.
	changes, kept atomic.Int64

	checkpointing sync.Mutex // guards checkpoints and closed
	checkpoints   []*checkpoint
	closed        bool

	mu   sync.Mutex // guards logs; no other lock is taken under it
	logs map[metadata.TopicPartition]*Log
}

// OpenManager recovers every log in the folder. Retention and compaction leave
// a log alone until Open has given it its topic's settings.
func OpenManager(folder *datadir.Folder, cfg *config.Broker, scheduler *threads.Scheduler) (*Manager, error) {
	m, err := loadManager(folder.Path, cfg, scheduler.Run)
	if err != nil {
		return nil, err
	}
	scheduler.Every("kafka-log-retention", cfg.LogInitialTaskDelay, cfg.RetentionCheckInterval, func() {
		for _, l := range m.configured() {
			_ = l.applyRetention(time.Now()) // a log reports its own errors
		}
	})
	scheduler.Every("kafka-log-checkpoint", cfg.HighWatermarkCheckpointInterval, cfg.HighWatermarkCheckpointInterval, m.saveProgress)
	m.cleaner = threads.Start("kafka-log-cleaner-thread-0", m.clean)
	return m, nil
}

func loadManager(path string, cfg *config.Broker, background func(string, func())) (*Manager, error) {
	began := time.Now()
	m := &Manager{path: path, config: cfg, background: background, checkpoints: newCheckpoints(), logs: map[metadata.TopicPartition]*Log{}}
	if err := m.load(); err != nil {
		for _, l := range m.logs {
			l.close()
		}
		return nil, err
	}
	if clean := m.takeCleanShutdown(); len(m.logs) > 0 {
		events.Storage.Info("logs-loaded", "Loaded {count} logs in {took} (clean shutdown: {clean})",
			"count", len(m.logs), "took", time.Since(began), "clean", clean).Log()
	}
	return m, nil
}

func (m *Manager) load() error {
	for _, c := range m.checkpoints {
		if err := c.load(m.path); err != nil {
			return fmt.Errorf("%w. Without that file the broker starts and keeps every record, but may show deleted ones again", err)
		}
	}
	var checkpointed time.Time
	if info, err := os.Stat(filepath.Join(m.path, recoveryPointFile)); err == nil {
		checkpointed = info.ModTime()
	}
	partitions, err := datadir.ListPartitions(m.path)
	if err != nil {
		return err
	}
	for _, tp := range partitions {
		m.logs[tp] = m.newLog(tp)
		for _, c := range m.checkpoints {
			c.offset(m.logs[tp]).Store(c.written[tp])
		}
	}
	err = inParallel(m.Logs(), func(l *Log) error {
		if err := l.readTopicID(); err != nil {
			return err
		}
		return l.recover(checkpointed)
	})
	if err != nil {
		return err
	}
	m.findStrays()
	m.background("delete-logs", m.removeDeleted)
	m.checkpointOrReport() // a full disk must not keep anyone from reading, or from making room
	return nil
}

func (m *Manager) newLog(tp metadata.TopicPartition) *Log {
	l := &Log{TopicPartition: tp, producers: producers{}}
	l.folder, l.manager, l.hole = filepath.Join(m.path, tp.String()), m, none
	l.restoreTransactions(0)
	l.transactions.findFirstUnstable()
	return l
}

// removeDeleted finishes the deletions that the last run did not.
func (m *Manager) removeDeleted() {
	entries, _ := os.ReadDir(m.path) // what is missed now goes at the next start
	for _, entry := range entries {
		if deletedFolder.MatchString(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(m.path, entry.Name()))
		}
	}
}

// Logs returns every log, in order.
func (m *Manager) Logs() []*Log {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.logs), func(a, b *Log) int { return a.TopicPartition.Compare(b.TopicPartition) })
}

func (m *Manager) configured() []*Log {
	return slices.DeleteFunc(m.Logs(), func(l *Log) bool { return l.settings.Load() == nil })
}

func (m *Manager) find(tp metadata.TopicPartition) *Log {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.logs[tp]
}

// saveProgress writes what appends leave in memory: index entries and offsets.
func (m *Manager) saveProgress() {
	for _, l := range m.Logs() {
		l.saveIndexes()
	}
	m.checkpointOrReport()
}

func (m *Manager) checkpointOrReport() {
	if err := m.checkpoint(); err != nil {
		m.reported.Log(err.Error(), events.Storage.Error("checkpoint-failed", "Cannot write the checkpoints, so the next start may be slow: {cause}", "cause", err))
	}
}

func (l *Log) saveIndexes() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		if s.offsets.dirty || s.times.dirty {
			_ = l.diskError(s.saveIndexes())
		}
	}
}

// clean is the cleaner thread. It rests only when no log needs it.
func (m *Manager) clean(stop <-chan struct{}) {
	for {
		rest := m.config.LogCleanerBackoff
		for _, l := range m.configured() {
			if ran, _ := l.compact(time.Now(), stop); ran {
				rest = 0
			}
		}
		select {
		case <-stop:
			return
		case <-time.After(rest):
		}
	}
}

// Close flushes every log, so that the next start has nothing to check. Appends
// must have stopped.
func (m *Manager) Close() error {
	if m.cleaner != nil {
		m.cleaner.Stop()
	}
	fingerprint := m.fingerprint()
	err := inParallel(m.Logs(), func(l *Log) error {
		defer l.close()
		l.mu.Lock()
		if l.Failed() == nil {
			l.checkpointActive()
		}
		l.mu.Unlock()
		l.saveIndexes()
		return l.Flush()
	})
	checkpointErr := m.lastCheckpoint()
	if err != nil {
		return errors.Join(err, checkpointErr)
	}
	err = checkpointErr
	if err == nil {
		err = m.leaveCleanShutdown(fingerprint)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		events.Storage.Warn("shutdown-not-recorded", "Every record is on the disk, but there is no room to say so, and the next start will check the logs as after a crash: {cause}",
			"cause", err).Log()
		return nil
	}
	return err
}

// inParallel overlaps the waits for the disk, which add up over a thousand logs.
func inParallel(logs []*Log, work func(*Log) error) error {
	errs, slots := make([]error, len(logs)), make(chan struct{}, 8)
	var group sync.WaitGroup
	for i, l := range logs {
		slots <- struct{}{}
		group.Go(func() {
			errs[i] = work(l)
			<-slots
		})
	}
	group.Wait()
	return errors.Join(errs...)
}
