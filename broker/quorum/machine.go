package quorum

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/hashicorp/raft"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

// Entry is the stored form, as JSON, of one entry of the log or of a snapshot.
type Entry struct {
	Format int `json:"format"`
	// LeaderChange names a voter that begins a term. Such an entry has no more.
	LeaderChange *int32 `json:"leaderChange,omitempty"`
	// The controller of Epoch decided Records, which make image Version.
	Epoch   int32             `json:"epoch,omitempty"`
	Version int64             `json:"version,omitempty"`
	Records []metadata.Record `json:"records,omitempty"`
	// RaftTerm is in snapshots only: the Raft term in which Epoch began.
	RaftTerm uint64 `json:"raftTerm,omitempty"`
}

// machine implements raft.FSM. Raft calls it from one goroutine.
type machine struct {
	state  state
	folder *datadir.Folder
	// A voter that skipped an entry would differ from the others for ever, so
	// after one failure nothing more is applied, and stop ends the store.
	failure error
	stop    func(error)
}

// outcome is what Apply tells the voter that proposed the entry.
type applyResult struct {
	state state
	err   error
}

func newMachine(folder *datadir.Folder, stop func(error)) *machine {
	return &machine{state: state{image: &metadata.Image{}}, folder: folder, stop: stop}
}

func (m *machine) Apply(log *raft.Log) any {
	entry, err := DecodeEntry(log.Data)
	if m.check(err) != nil {
		return applyResult{err: m.failure}
	}
	next, err := m.state.next(entry, log.Term)
	if err == nil {
		err = m.adopt(next)
	}
	return applyResult{next, err}
}

// Restore replaces the state with a snapshot's.
func (m *machine) Restore(snapshot io.ReadCloser) error {
	data, err := io.ReadAll(snapshot)
	if err != nil {
		return err
	}
	entry, err := DecodeEntry(data)
	if m.check(err) != nil {
		return m.failure
	}
	return m.adopt(state{entry.Epoch, entry.RaftTerm, metadata.Restore(entry.Version, entry.Records)})
}

// adopt also ties the data folder to the cluster, as soon as that has an id.
func (m *machine) adopt(next state) error {
	learned := next.image.ClusterID != m.state.image.ClusterID
	m.state = next
	if learned {
		return m.check(m.folder.JoinCluster(next.image.ClusterID, "the metadata log"))
	}
	return nil
}

func (m *machine) check(err error) error {
	if err != nil && m.failure == nil {
		m.failure = err
		m.stop(err)
	}
	return m.failure
}

// Snapshot lets Raft drop old entries. The state is immutable, so it can be
// written out at leisure while later entries are applied.
func (m *machine) Snapshot() (raft.FSMSnapshot, error) { return m.state, m.failure }

// Persist implements raft.FSMSnapshot.
func (s state) Persist(sink raft.SnapshotSink) error {
	return json.NewEncoder(sink).Encode(Entry{
		Format: metadata.FormatVersion, Epoch: s.epoch, RaftTerm: s.raftTerm,
		Version: s.image.Version, Records: s.image.Records(),
	})
}

// Release implements raft.FSMSnapshot.
func (state) Release() {}

// DecodeEntry reads an entry or a snapshot, unless a newer version wrote it.
func DecodeEntry(data []byte) (entry Entry, err error) {
	if err := json.Unmarshal(data, &entry); err != nil {
		return entry, fmt.Errorf("the metadata log is damaged: %w", err)
	}
	return entry, metadata.CheckFormat(entry.Format)
}
