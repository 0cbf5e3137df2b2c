package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/magiconair/properties"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// MetadataFolder is the quorum's folder inside the data folder. It is named like
// a partition, and the log manager leaves it alone.
const MetadataFolder = "__cluster_metadata-0"

const (
	identityFile = "meta.properties"
	lockFile     = ".lock"
)

// Folder is log.dirs, held by this process alone.
//
// Its meta.properties says whose records these are. A node that started on
// another's folder would claim records that it does not have, and a node in the
// wrong cluster would find all of its topics unknown.
//
// In Kafka: MetaPropertiesEnsemble, and kafka-storage.sh format. Lab 6.
type Folder struct {
	Path string
	// DirectoryID is new for each blank folder, which is how the controller
	// learns that a broker has lost its disk.
	DirectoryID metadata.UUID

	setting     string // the one that names the folder
	nodeID      int32
	lock        *os.File
	forMetadata *Folder // nil unless metadata.log.dir is another folder

	mu        sync.Mutex
	clusterID string
}

// Open locks the folder and checks whose it is. It formats a blank one.
func Open(path string, nodeID int32) (*Folder, error) { return open(path, "log.dirs", nodeID) }

func open(path, setting string, nodeID int32) (_ *Folder, err error) {
	f := &Folder{setting: setting, nodeID: nodeID}
	if f.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := refuseKafkasFolder(f.Path, setting); err != nil {
		return nil, err
	}
	if err = os.MkdirAll(f.Path, 0o755); err == nil {
		f.lock, err = os.OpenFile(filepath.Join(f.Path, lockFile), os.O_RDWR|os.O_CREATE, 0o644)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder %s (%s): %w", f.Path, setting, err)
	}
	if err = f.takeLock(); err == nil {
		err = f.readIdentity()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// takeLock asks the kernel, which lets go when the process ends, even by kill -9.
func (f *Folder) takeLock() error {
	err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		holder, _ := os.ReadFile(f.lock.Name())
		return fmt.Errorf("the data folder %s is in use by another broker (process %s holds its .lock file): "+
			"stop that one, or give this one a %s of its own", f.Path, events.Text(string(holder)), f.setting)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", f.lock.Name(), err)
	}
	_ = WriteFrom(f.lock.Name(), 0, []byte(strconv.Itoa(os.Getpid()))) // for the message above, and for signOfKafka
	return nil
}

func (f *Folder) readIdentity() error {
	path := filepath.Join(f.Path, identityFile)
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	identity, err := loader.LoadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.format()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	owner := identity.GetInt("node.id", -1)
	if identity.GetInt("version", -1) != 1 || owner == -1 {
		return fmt.Errorf("%s should have version=1 and a node.id: it is damaged, or from another kind of broker", path)
	}
	if owner != int(f.nodeID) {
		return fmt.Errorf("the data folder belongs to node %d (says %s), but node.id or broker.id is %d. Set the id back to %d, or give "+
			"this node an empty %s: both keep every record. Deleting the folder destroys node %d's records",
			owner, path, f.nodeID, owner, f.setting, owner)
	}
	if err := f.DirectoryID.UnmarshalText([]byte(identity.GetString("directory.id", ""))); err != nil {
		return fmt.Errorf("directory.id in %s: %w", path, err)
	}
	f.clusterID = identity.GetString("cluster.id", "")
	return nil
}

func (f *Folder) format() error {
	partitions, err := ListPartitions(f.Path)
	if err != nil {
		return err
	}
	if len(partitions) > 0 {
		return fmt.Errorf("the data folder %s has partition folders, such as %v, but no %s to say which cluster and node they belong to. "+
			"Restore that file, or move the partition folders away to start blank", f.Path, partitions[0], identityFile)
	}
	f.DirectoryID = metadata.NewUUID()
	if err := errors.Join(f.writeIdentity(""), FlushPath(filepath.Dir(f.Path))); err != nil {
		return err
	}
	events.Storage.Info("folder-formatted", "Formatted the blank data folder {folder} for node {node}", "folder", f.Path, "node", f.nodeID).Log()
	return nil
}

func (f *Folder) writeIdentity(clusterID string) error {
	text := fmt.Sprintf("directory.id=%v\nnode.id=%d\nversion=1\n", f.DirectoryID, f.nodeID)
	if clusterID != "" {
		cluster := properties.LoadMap(map[string]string{"cluster.id": clusterID})
		cluster.WriteSeparator = "="
		var line strings.Builder
		_, _ = cluster.Write(&line, properties.UTF8)
		text = line.String() + text
	}
	return ReplaceDurably(filepath.Join(f.Path, identityFile), []byte(text))
}

// ClusterID is empty until the folder has joined a cluster.
func (f *Folder) ClusterID() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clusterID
}

// JoinCluster binds the folder to a cluster for good, or checks that it is bound
// to that one. whereFrom names the source of the id, such as "the controller".
func (f *Folder) JoinCluster(id, whereFrom string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.clusterID == id {
		return nil
	}
	if f.clusterID != "" {
		return fmt.Errorf("the data folder belongs to cluster %s (says %s), but the cluster id from %s is %s. Point this node at its own "+
			"cluster again, or give it an empty %s: both keep every record. Deleting the folder destroys the old cluster's records",
			f.clusterID, filepath.Join(f.Path, identityFile), whereFrom, id, f.setting)
	}
	if f.forMetadata != nil {
		if err := f.forMetadata.JoinCluster(id, whereFrom); err != nil {
			return err
		}
	}
	if err := f.writeIdentity(id); err != nil {
		return err
	}
	f.clusterID = id
	return nil
}

// IgnoresCase reports whether the disk takes two names that differ only in case for
// one, as a Mac's does by default. It looks for the lock file in capitals.
func (f *Folder) IgnoresCase() bool {
	_, err := os.Lstat(filepath.Join(f.Path, strings.ToUpper(lockFile)))
	return err == nil
}

// Close lets another process have the folder.
func (f *Folder) Close() error {
	if f.forMetadata != nil {
		return errors.Join(f.forMetadata.Close(), f.lock.Close())
	}
	return f.lock.Close()
}

// ListPartitions returns the folders that are named as TOPIC-NUMBER.
func ListPartitions(path string) (partitions []metadata.TopicPartition, err error) {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		tp, isPartition := partitionNamed(entry.Name())
		if isPartition && !entry.Type().IsRegular() {
			partitions = append(partitions, tp)
		}
	}
	return partitions, err
}

func partitionNamed(name string) (_ metadata.TopicPartition, isPartition bool) {
	dash := strings.LastIndexByte(name, '-')
	number, err := strconv.ParseInt(name[dash+1:], 10, 32)
	tp := metadata.TopicPartition{Topic: name[:max(dash, 0)], Partition: int32(number)}
	return tp, err == nil && tp.String() == name && config.CheckTopicName(tp.Topic) == nil && name != MetadataFolder
}
