package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"glassbroker/broker/config"
)

// pidFile is how server-stop finds a node: a file in the log folder that the
// node keeps locked. The pid is asked of the kernel, as the lock's holder, so a
// file left by a crash never leads to a process that has inherited the number.
type pidFile struct {
	Version    int    `json:"version"`
	NodeID     int32  `json:"nodeId"`
	Broker     bool   `json:"broker"`
	Controller bool   `json:"controller"`
	File       string `json:"file"`

	file *os.File
}

// announce writes and locks this node's file. It gets its name only then, so an
// unlocked one is always a dead node's.
func announce(cfg *config.Broker, settingsFile string) (withdraw func(), err error) {
	if settingsFile != "" {
		if settingsFile, err = filepath.Abs(settingsFile); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(inLogFolder(""), fmt.Sprintf("node-%d-*", cfg.NodeID))
	if err != nil {
		return nil, err
	}
	path := file.Name() + ".pid"
	err = errors.Join(
		json.NewEncoder(file).Encode(pidFile{Version: 1, NodeID: cfg.NodeID, Broker: cfg.IsBroker, Controller: len(cfg.Voters) > 0 && cfg.IsController, File: settingsFile}),
		syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}),
		os.Rename(file.Name(), path),
	)
	return func() { _, _ = os.Remove(path), file.Close() }, err
}

// running lists the live nodes of this log folder, and clears away the dead.
func running() ([]*pidFile, error) {
	entries, err := os.ReadDir(inLogFolder(""))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var nodes []*pidFile
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "node-") || !strings.HasSuffix(entry.Name(), ".pid") {
			continue
		}
		node := &pidFile{}
		if node.file, err = os.Open(inLogFolder(entry.Name())); errors.Is(err, os.ErrNotExist) {
			continue // it has just stopped
		} else if err != nil {
			return nil, err
		}
		if json.NewDecoder(node.file).Decode(node) != nil || node.Version != 1 {
			continue // somebody else's file
		}
		if _, alive := node.holder(); alive {
			nodes = append(nodes, node)
		} else {
			_ = os.Remove(node.file.Name())
		}
	}
	return nodes, nil
}

// holder is the process that has the lock. Its pid is not above zero if it runs
// in another container or on another machine.
func (p *pidFile) holder() (pid int, alive bool) {
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	err := syscall.FcntlFlock(p.file.Fd(), syscall.F_GETLK, &lock)
	return int(lock.Pid), err == nil && lock.Type != syscall.F_UNLCK
}
