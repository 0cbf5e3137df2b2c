package quorum

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

// LogFile is one of a voter's files, inside the data folder:
//
//	__cluster_metadata-0/
//	    raft.db        the log, the current term, the last vote, and the label
//	    reserve        room for raft.db to grow into when the disk is full
//	    snapshots/     the image at some offset, in place of the entries up to it
const LogFile = "raft.db"

var (
	labelKey = []byte("Label")
	termKey  = []byte("CurrentTerm") // Raft's own name for it
)

// label says how the log is written, and whose majorities committed it.
type label struct {
	Format int     `json:"format"`
	Voters []int32 `json:"voters"`
}

// snapshot is the state after entry Index, as a leader hands it to a blank voter.
type snapshot struct {
	Index, Term uint64
	State       json.RawMessage
}

type disk struct {
	*raftboltdb.BoltStore
	snapshots *raft.FileSnapshotStore
	path      string
	voters    []int32
	stop      func(error)
}

func openDisk(dataFolder string, voters []int32, stop func(error)) (d *disk, err error) {
	d = &disk{path: filepath.Join(dataFolder, datadir.MetadataFolder), voters: voters, stop: stop}
	if d.snapshots, err = raft.NewFileSnapshotStore(d.path, 1, io.Discard); err == nil {
		d.BoltStore, err = OpenLog(filepath.Join(d.path, LogFile))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the metadata log in %s: %w. If the quorum has other voters, "+
			"move that folder away and this one will copy the metadata from them", d.path, err)
	}
	if err := d.checkLabel(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", d.path, err), d.Close())
	}
	d.fillReserve()
	return d, nil
}

// OpenLog opens a log and reads it through. The file is mapped into memory, so
// damage shows as a panic or a fault, and must do so now and not during a vote.
func OpenLog(file string) (log *raftboltdb.BoltStore, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s is damaged: %v", LogFile, cause)
		}
	}()
	if log, err = raftboltdb.NewBoltStore(file); err != nil {
		return nil, err
	}
	first, _ := log.FirstIndex() // these fail only on a closed file
	last, _ := log.LastIndex()
	for index := first; index <= last; index++ {
		// A snapshot from the leader can leave a gap.
		if err := log.GetLog(index, new(raft.Log)); err != nil && !errors.Is(err, raft.ErrLogNotFound) {
			return nil, errors.Join(fmt.Errorf("%s is damaged at offset %d: %w", LogFile, index-1, err), log.Close())
		}
	}
	return log, nil
}

// checkLabel refuses other voters than the stored ones: a majority of one list
// need not share a voter with a majority of another.
func (d *disk) checkLabel() error {
	if own, err := d.standing(); err != nil || own == blank {
		return err
	}
	var stored label
	data, err := d.Get(labelKey)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return fmt.Errorf("%s is missing or damaged", LogFile)
	}
	if err := metadata.CheckFormat(stored.Format); err != nil {
		return err
	}
	if !slices.Equal(stored.Voters, d.voters) {
		return fmt.Errorf("this cluster was started with the voters %v, but controller.quorum.voters now names %v: "+
			"their addresses may change, but their ids may not", stored.Voters, d.voters)
	}
	if stored.Format < metadata.FormatVersion {
		return d.writeLabel() // so that an earlier version stops here, before it reads an entry
	}
	return nil
}

func (d *disk) writeLabel() error {
	data, err := json.Marshal(label{metadata.FormatVersion, d.voters})
	return errors.Join(err, d.Set(labelKey, data))
}

func (d *disk) standing() (standing, error) {
	last, err := d.LastIndex()
	if err != nil {
		return "", err
	}
	snapshots, err := d.snapshots.List()
	if err != nil || last == 0 && len(snapshots) == 0 {
		return blank, err
	}
	// Founders begin in term 1, and a voter raises its term before it votes.
	if term, err := d.GetUint64(termKey); err == nil && term == 1 {
		return founder, nil
	}
	return veteran, nil
}

// found writes the first entry, which is the same on every voter.
func (d *disk) found() error {
	if err := d.prepare(1); err != nil {
		return err
	}
	return d.StoreLog(&raft.Log{Index: 1, Term: 1, Type: raft.LogConfiguration, Data: raft.EncodeConfiguration(d.configuration())})
}

// install turns a blank voter into a member. The snapshot appears by a rename,
// so a crash leaves the voter either blank or whole.
func (d *disk) install(handed *snapshot) error {
	if err := d.prepare(handed.Term); err != nil {
		return err
	}
	_, names := raft.NewInmemTransport("") // only spells out the voters' names
	sink, err := d.snapshots.Create(raft.SnapshotVersionMax, handed.Index, handed.Term, d.configuration(), 1, names)
	if err != nil {
		return err
	}
	if _, err := sink.Write(handed.State); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

// prepare writes all that must be safe on disk before a voter stops being blank.
func (d *disk) prepare(term uint64) error {
	return errors.Join(d.writeLabel(), d.SetUint64(termKey, term), syncFolder(d.path), syncFolder(filepath.Dir(d.path)))
}

func (d *disk) configuration() (all raft.Configuration) {
	for _, id := range d.voters {
		all.Servers = append(all.Servers, raft.Server{ID: serverID(id), Address: serverAddress(id)})
	}
	return all
}

// StoreLogs stops the store when the disk fails. Raft would only step down, and
// try again in silence.
func (d *disk) StoreLogs(entries []*raft.Log) error {
	err := d.withReserve(func() error { return d.BoltStore.StoreLogs(entries) })
	if err != nil {
		d.stop(fmt.Errorf("cannot write the metadata log in %s: %w", d.path, err))
	}
	return err
}

// partitionFolders names the folders in log.dirs that hold segments.
func partitionFolders(logDir string) ([]string, error) {
	found, err := fs.Glob(os.DirFS(logDir), "*/*.log")
	for i, segment := range found {
		found[i] = path.Dir(segment)
	}
	return found, err
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
