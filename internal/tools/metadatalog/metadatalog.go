// Package metadatalog prints a voter's metadata log, which Kafka's
// kafka-dump-log.sh --cluster-metadata-decoder does for Kafka's.
package metadatalog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
	"github.com/spf13/cobra"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
)

// Command is glass metadata-log.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:   "metadata-log [FOLDER]",
		Short: "Print the controller's decisions from a voter's data folder",
		Long: "Prints the metadata log in a voter's data folder (metadata.log.dir or log.dirs, ./data by default), one record to a line.\n" +
			"The node may be running. The last entries may not be committed yet.",
		Example: "  glass metadata-log data | grep orders",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			out := bufio.NewWriter(command.OutOrStdout())
			return errors.Join(dump(out, append(args, "data")[0]), out.Flush())
		},
	}
}

func dump(out io.Writer, folder string) error {
	if filepath.Base(folder) == quorum.LogFile {
		folder = filepath.Dir(folder)
	} else if filepath.Base(folder) != datadir.MetadataFolder {
		folder = filepath.Join(folder, datadir.MetadataFolder)
	}
	// A running node keeps its file locked, so read a copy.
	scratch, err := os.MkdirTemp("", "glass-metadata-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := copySteadily(folder, scratch); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nName the metadata.log.dir, or else the log.dirs, of a Glassbroker node that has the controller role; brokers and clusters on ZooKeeper keep no metadata log", err)
	} else if err != nil {
		return err
	}
	log, err := quorum.OpenLog(filepath.Join(scratch, quorum.LogFile))
	if err != nil {
		return fmt.Errorf("cannot read %s in %s: %w", quorum.LogFile, folder, err)
	}
	defer log.Close()
	first, err1 := log.FirstIndex()
	last, err2 := log.LastIndex()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if first != 1 || hasGap(log, last) {
		covered, err := printSnapshot(out, scratch)
		if err != nil {
			return err
		}
		first = covered + 1
	}
	for index := first; index <= last; index++ {
		var entry raft.Log
		if err := log.GetLog(index, &entry); err != nil {
			return fmt.Errorf("offset %d: %w", index-1, err)
		}
		if err := printEntry(out, entry); err != nil {
			return err
		}
	}
	return nil
}

// hasGap reports whether a snapshot from the leader took the place of some entries.
func hasGap(log raft.LogStore, last uint64) bool {
	for index := uint64(1); index <= last; index++ {
		if log.GetLog(index, new(raft.Log)) != nil {
			return true
		}
	}
	return false
}

// copySteadily copies until the log is the same before and after, so that the
// copy is what a crash at that moment would have left.
func copySteadily(from, to string) error {
	file := filepath.Join(from, quorum.LogFile)
	for range 100 {
		before, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.RemoveAll(to); err != nil {
			return err
		}
		copyErr := errors.Join(os.Mkdir(to, 0o700), os.CopyFS(filepath.Join(to, "snapshots"), os.DirFS(filepath.Join(from, "snapshots"))))
		if after, err := os.ReadFile(file); err == nil && bytes.Equal(before, after) {
			return errors.Join(copyErr, os.WriteFile(filepath.Join(to, quorum.LogFile), after, 0o600))
		}
	}
	return fmt.Errorf("%s changes too fast to be copied; try again when the controller is less busy", file)
}

// printSnapshot returns the number of entries that the latest snapshot stands for.
func printSnapshot(out io.Writer, folder string) (covered uint64, err error) {
	snapshots, err := raft.NewFileSnapshotStore(folder, 1, io.Discard)
	if err != nil {
		return 0, err
	}
	all, err := snapshots.List()
	if err != nil || len(all) == 0 {
		return 0, err
	}
	meta, file, err := snapshots.Open(all[0].ID)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return 0, err
	}
	return meta.Index, printRecords(out, fmt.Sprintf("snapshot: %d epoch: %d", meta.Index, meta.Term), data)
}

// printEntry counts offsets from 0 as Kafka does. Raft counts from 1.
func printEntry(out io.Writer, entry raft.Log) error {
	place := fmt.Sprintf("offset: %d epoch: %d", entry.Index-1, entry.Term)
	switch entry.Type {
	case raft.LogCommand:
		return printRecords(out, place, entry.Data)
	case raft.LogConfiguration:
		var voters []json.Number
		for _, server := range raft.DecodeConfiguration(entry.Data).Servers {
			voters = append(voters, json.Number(server.ID))
		}
		return printLine(out, place, map[string]any{"voters": voters})
	}
	return printLine(out, place, map[string]any{"noOp": true})
}

func printRecords(out io.Writer, place string, data []byte) error {
	entry, err := quorum.DecodeEntry(data)
	if err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	if entry.LeaderChange != nil {
		return printLine(out, place, map[string]any{"leaderChange": entry.LeaderChange})
	}
	for _, record := range metadata.WithoutSecrets(entry.Records) {
		err = errors.Join(err, printLine(out, place, record))
	}
	return err
}

func printLine(out io.Writer, place string, payload any) error {
	fmt.Fprint(out, place, " payload: ")
	return json.NewEncoder(out).Encode(payload)
}
