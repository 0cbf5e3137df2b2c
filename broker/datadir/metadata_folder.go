package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

// A voter may keep its metadata log on a disk of its own, in metadata.log.dir. That folder
// has a lock and a meta.properties too, and both folders belong to one node of one cluster.
//
// The danger is a voter that looks in the wrong place. It would take itself for blank, and
// forget its votes, or found a new cluster. So log.dirs notes where the log was last kept,
// and the log is looked for in every place where it could be. It is never moved.

// locationFile, in log.dirs, holds the path of the other folder while there is one.
const locationFile = "metadata-log-dir"

// OpenNode opens log.dirs and, for a voter, the folder that has its metadata log.
func OpenNode(cfg *config.Broker) (*Folder, error) {
	f, err := Open(cfg.LogDir, cfg.NodeID)
	if err != nil || !cfg.IsController || cfg.ZooKeeperConnect != "" {
		return f, err
	}
	if err := f.placeMetadata(cmp.Or(cfg.MetadataLogDir, f.Path)); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// MetadataPath is the folder that MetadataFolder is in.
func (f *Folder) MetadataPath() string { return cmp.Or(f.forMetadata, f).Path }

func (f *Folder) placeMetadata(wanted string) error {
	wanted, err := filepath.Abs(wanted)
	if err != nil {
		return err
	}
	location := filepath.Join(f.Path, locationFile)
	noted, err := os.ReadFile(location)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	found := withMetadataLog(wanted, f.Path, string(noted))
	switch {
	case len(found) > 1:
		return fmt.Errorf("%s each hold a metadata log, and this voter cannot tell which is the latest. Nothing was changed. "+
			"Move the older %s away%s", strings.Join(found, " and "), MetadataFolder, orForget(found, string(noted), location))
	case len(found) == 0 || found[0] == wanted:
	case found[0] == f.Path: // the first release ignored the setting
		events.Storage.Warn("metadata-kept-in-place", "metadata.log.dir is {named}, but this voter's metadata log is in {folder}, so that is used. "+
			"To change over, stop the node and move {log} there", "named", wanted, "folder", f.Path, "log", MetadataFolder).Log()
		wanted = f.Path
	default:
		return fmt.Errorf("this voter's metadata log is in %s, but the settings now look for it in %s. Nothing was changed. "+
			"Set metadata.log.dir=%s again, or move %s over", found[0], wanted, found[0], MetadataFolder)
	}

	if sameFolder(wanted, f.Path) {
		return RemoveIfThere(location)
	}
	if err := f.openForMetadata(wanted); err != nil {
		return err
	}
	if string(noted) == wanted {
		return nil
	}
	return ReplaceDurably(location, []byte(wanted))
}

// orForget is for a node that was copied, both folders, on the machine of the original.
func orForget(found []string, noted, location string) string {
	if noted == "" || found[len(found)-1] != noted {
		return ""
	}
	return fmt.Sprintf(". If the one in %s is no longer this node's, delete %s instead", noted, location)
}

// withMetadataLog returns the folders in which a voter has run, each once.
func withMetadataLog(folders ...string) (found []string) {
	for _, folder := range folders {
		if folder == "" || slices.ContainsFunc(found, func(other string) bool { return sameFolder(folder, other) }) {
			continue
		}
		files := os.DirFS(filepath.Join(folder, MetadataFolder))
		if firstMatch(files, "raft.db") != "" || firstMatch(files, "snapshots/*") != "" {
			found = append(found, folder)
		}
	}
	return found
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (f *Folder) openForMetadata(path string) error {
	within, _ := filepath.Rel(f.Path, path) // both are absolute
	top, _, _ := strings.Cut(within, string(filepath.Separator))
	if _, isPartition := partitionNamed(top); isPartition {
		return fmt.Errorf("metadata.log.dir is inside log.dirs, where %s would be taken for a partition. Give it another name", top)
	}
	if held := firstMatch(os.DirFS(path), "*/partition.metadata"); held != "" && filepath.Dir(held) != MetadataFolder {
		if err := refuseKafkasFolder(path, "metadata.log.dir"); err != nil {
			return err
		}
		return fmt.Errorf("%s (metadata.log.dir) holds partitions, such as %s, which would not be served from there. Nothing in it was changed. "+
			"If they are this node's, name that folder in log.dirs. If not, give metadata.log.dir an empty folder", path, filepath.Dir(held))
	}
	other, err := open(path, "metadata.log.dir", f.nodeID)
	if err != nil {
		return err
	}
	f.forMetadata = other
	// Either disk may be new. The other then tells it which cluster this is.
	if id := f.ClusterID(); id != "" {
		return other.JoinCluster(id, filepath.Join(f.Path, identityFile))
	}
	return f.JoinCluster(other.ClusterID(), filepath.Join(path, identityFile))
}
