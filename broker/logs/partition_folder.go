package logs

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// topicIDFile tells a topic from a deleted one of the same name, whose folder a
// broker may still have because it was down at the time.
const topicIDFile = "partition.metadata"

const (
	topicIDFormat = "version: 0\ntopic_id: %s"
	deleteSuffix  = "-delete"
	straySuffix   = "-stray"
)

var (
	noTopicID     metadata.UUID
	deletedFolder = regexp.MustCompile(`-\d+\.[0-9a-f]{32}` + deleteSuffix + `$`)
)

// Open returns a partition's log, and makes it if there is none.
func (m *Manager) Open(tp metadata.TopicPartition, topicID metadata.UUID, settings config.Topic) (*Log, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	l := m.find(tp)
	if l != nil && l.TopicID != topicID && l.TopicID != noTopicID {
		if err := m.setAside(l); err != nil {
			return nil, err
		}
		l = nil
	}
	if stray, found := m.strays[strayKey{topicID, tp.Partition}]; l == nil && found {
		return m.takeBack(stray, tp, topicID, settings)
	}
	if l == nil {
		return m.create(tp, topicID, settings)
	}
	if l.TopicID == noTopicID {
		if err := l.claim(topicID); err != nil {
			return nil, l.diskError(err)
		}
	}
	l.Configure(settings)
	return l, nil
}

func (m *Manager) create(tp metadata.TopicPartition, topicID metadata.UUID, settings config.Topic) (*Log, error) {
	l := m.newLog(tp)
	l.Configure(settings)
	if err := m.forgetOffsetsOf(tp); err != nil {
		return nil, l.diskError(err)
	}
	if err := os.Mkdir(l.folder, 0o755); err != nil {
		return nil, l.diskError(err)
	}
	l.pending.epochsUnwritten = true
	if err := cmp.Or(l.claim(topicID), l.addSegment(0)); err != nil {
		l.close()
		return nil, l.diskError(cmp.Or(os.RemoveAll(l.folder), err))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.logs[tp] = l
	return l, nil
}

// forgetOffsetsOf comes before a folder gets a partition's name. After a crash, the
// offsets of an earlier topic of that name would be taken for the folder's own.
func (m *Manager) forgetOffsetsOf(tp metadata.TopicPartition) error {
	if !m.mayRemember(tp) {
		return nil
	}
	return m.checkpoint()
}

// claim writes the topic's id into a folder that has none.
func (l *Log) claim(topicID metadata.UUID) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := datadir.WriteFrom(filepath.Join(l.folder, topicIDFile), 0, fmt.Appendf(nil, topicIDFormat, topicID)); err != nil {
		return err
	}
	l.TopicID, l.pending.created = topicID, true
	return nil
}

// readTopicID leaves the id blank if a power cut came before the first flush.
func (l *Log) readTopicID() error {
	path := filepath.Join(l.folder, topicIDFile)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(bytes.Trim(data, "\x00")) == 0 {
		return nil
	}
	var id string
	if _, err := fmt.Sscanf(string(data), topicIDFormat, &id); err != nil || l.TopicID.UnmarshalText([]byte(id)) != nil {
		return fmt.Errorf("%s does not hold version 0 and a topic id. If this folder belongs to today's topic %s, remove that file", path, l.TopicPartition.Topic)
	}
	return nil
}

// Delete removes the log of a partition that was deleted or has moved away. The
// rename is all that the caller waits for.
func (m *Manager) Delete(l *Log) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	renamed, err := m.retire(l, deleteSuffix)
	if renamed != "" {
		m.background("delete-log", func() { _ = l.diskError(os.RemoveAll(renamed)) })
	}
	return err
}

// SetAside renames the folder of a log that the cluster does not know. It may be
// all that is left of a topic, so only a person deletes it.
func (m *Manager) SetAside(l *Log) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	return m.setAside(l)
}

func (m *Manager) setAside(l *Log) error {
	renamed, err := m.retire(l, straySuffix)
	if renamed != "" {
		m.strays[strayKey{l.TopicID, l.TopicPartition.Partition}] = renamed
		events.Storage.Warn("folder-set-aside", "The cluster does not give this broker {partition} with topic id {id}, so its folder is now {folder}. It is taken back if the cluster gives it again",
			"partition", l.TopicPartition, "id", l.TopicID, "folder", renamed).Log()
	}
	return err
}

func (m *Manager) retire(l *Log, suffix string) (renamed string, err error) {
	if m.find(l.TopicPartition) != l {
		return "", nil
	}
	l.close()
	unique := metadata.NewUUID()
	suffix = fmt.Sprintf("-%d.%s%s", l.TopicPartition.Partition, hex.EncodeToString(unique[:]), suffix)
	const longestName = 255
	topic := l.TopicPartition.Topic
	renamed = filepath.Join(m.path, topic[:min(len(topic), longestName-len(suffix))]+suffix)
	err = datadir.Disk.Rename(l.folder, renamed)
	if errors.Is(err, syscall.ENOSPC) && strings.HasSuffix(suffix, deleteSuffix) {
		err = os.RemoveAll(l.folder) // even a longer name needs room, and this makes some
	}
	if err != nil {
		return "", l.diskError(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.logs, l.TopicPartition)
	return renamed, nil
}
