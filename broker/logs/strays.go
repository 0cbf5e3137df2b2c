package logs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// A folder is set aside when the metadata does not know it. It may be the metadata
// that was wrong: lost, say, and then restored. So before a broker starts a
// partition from nothing, it looks for a stray with the same topic id.

var strayFolder = regexp.MustCompile(`-(\d+)\.[0-9a-f]{32}` + straySuffix + `$`)

type strayKey struct {
	topicID   metadata.UUID
	partition int32
}

// findStrays lists them. Of two for one partition, it keeps the one changed last.
func (m *Manager) findStrays() {
	m.strays = map[strayKey]string{}
	changed := map[strayKey]time.Time{}
	entries, _ := os.ReadDir(m.path) // it has just been read for the partitions
	for _, entry := range entries {
		name := strayFolder.FindStringSubmatch(entry.Name())
		info, err := entry.Info()
		stray := &Log{upkeep: upkeep{folder: filepath.Join(m.path, entry.Name())}}
		if name == nil || err != nil || stray.readTopicID() != nil {
			continue
		}
		partition, _ := strconv.ParseInt(name[1], 10, 32)
		if key := (strayKey{stray.TopicID, int32(partition)}); info.ModTime().After(changed[key]) {
			m.strays[key] = stray.folder
			changed[key] = info.ModTime()
		}
	}
}

// takeBack gives a stray its name again, and checks all of it as after a crash.
func (m *Manager) takeBack(stray string, tp metadata.TopicPartition, topicID metadata.UUID, settings config.Topic) (*Log, error) {
	l := m.newLog(tp)
	l.TopicID = topicID
	l.Configure(settings)
	if err := m.forgetOffsetsOf(tp); err != nil {
		return nil, l.diskError(err)
	}
	err := datadir.RenameDurably(stray, l.folder)
	if errors.Is(err, fs.ErrNotExist) { // somebody has deleted it
		delete(m.strays, strayKey{topicID, tp.Partition})
		return m.create(tp, topicID, settings)
	}
	if err != nil {
		return nil, l.diskError(err)
	}
	if err := l.recover(time.Time{}); err != nil {
		l.close()
		return nil, errors.Join(err, datadir.RenameDurably(l.folder, stray))
	}
	events.Storage.Info("folder-taken-back", "The cluster gives this broker {partition} with topic id {id} again, so {folder} is back in use, up to offset {end}",
		"partition", tp, "id", topicID, "folder", stray, "end", l.LogEndOffset()).Log()
	delete(m.strays, strayKey{topicID, tp.Partition})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.logs[tp] = l
	l.oweCheckpoint() // only now is it among the logs that a checkpoint covers
	return l, nil
}
