package logs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"glassbroker/broker/datadir"
)

// A broker that stops in good order leaves this file, and removes it when it
// starts. The controller trusts its logs only if the file names the very life of
// the broker that it last knew: an older copy of the folder names an earlier one.
//
// In Kafka: CleanShutdownFileHandler, and KIP-966. Lab 13.
const cleanShutdownFile = ".kafka_cleanshutdown"

type cleanShutdown struct {
	Version     int   `json:"version"`
	BrokerEpoch int64 `json:"brokerEpoch"`
	// Logs is ours. It changes if a folder or a segment is moved, cut or replaced
	// while the broker is down, and then the shutdown no longer counts as clean.
	Logs string `json:"logs"`
}

// PreviousEpoch is the broker epoch under which these logs were last closed, or
// -1 if any of them may have lost records since they were last in use.
func (m *Manager) PreviousEpoch() int64 { return m.previousEpoch }

// Registered gives the broker epoch that a clean shutdown is to write down.
func (m *Manager) Registered(brokerEpoch int64) { m.brokerEpoch.Store(brokerEpoch) }

// takeCleanShutdown reads the file and removes it. The logs have been recovered.
func (m *Manager) takeCleanShutdown() (found bool) {
	path := filepath.Join(m.path, cleanShutdownFile)
	data, _ := os.ReadFile(path) // one that cannot be read is as good as none
	var last cleanShutdown
	found = datadir.Disk.Remove(path) == nil && json.Unmarshal(data, &last) == nil

	hasHole := slices.ContainsFunc(m.Logs(), func(l *Log) bool { return l.hole != none })
	m.previousEpoch = none
	if found && last.Logs == m.fingerprint() && !hasHole {
		m.previousEpoch = last.BrokerEpoch
	}
	m.brokerEpoch.Store(m.previousEpoch) // a start that never registers changes nothing
	return found
}

func (m *Manager) leaveCleanShutdown(fingerprint string) error {
	data, _ := json.Marshal(cleanShutdown{BrokerEpoch: m.brokerEpoch.Load(), Logs: fingerprint})
	return datadir.ReplaceFile(filepath.Join(m.path, cleanShutdownFile), data)
}

func (m *Manager) fingerprint() string {
	hash := sha256.New()
	for _, l := range m.Logs() {
		fmt.Fprintln(hash, l.TopicPartition, l.TopicID, l.Epochs().Latest(), l.LogEndOffset(), l.Size())
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
