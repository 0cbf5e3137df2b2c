package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"glassbroker/broker/config"
	"glassbroker/internal/container"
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

	up   upLine
	file *os.File
}

// upLine follows in the file once the node has started.
type upLine struct {
	Listeners map[string]string `json:"listeners"` // each name's address
	WithTLS   []string          `json:"with_tls,omitempty"`
}

// pidFolder is the log folder. But under docker run --read-only, shared memory is
// the one place besides the data that can be written.
func pidFolder() string {
	if container.Inside() && errors.Is(unix.Access(inLogFolder(""), unix.W_OK), unix.EROFS) {
		return "/dev/shm"
	}
	return inLogFolder("")
}

// announcement is this node's own pid file. A nil one could not be made.
type announcement struct {
	file *os.File
	path string
}

// announce writes and locks this node's file. It gets its name only then, so an
// unlocked one is always a dead node's.
func announce(cfg *config.Broker, settingsFile string) (_ *announcement, err error) {
	if settingsFile != "" {
		if settingsFile, err = filepath.Abs(settingsFile); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(pidFolder(), fmt.Sprintf("node-%d-*", cfg.NodeID))
	if err != nil {
		return nil, err
	}
	path := file.Name() + ".pid"
	err = errors.Join(
		json.NewEncoder(file).Encode(pidFile{Version: 1, NodeID: cfg.NodeID, Broker: cfg.IsBroker, Controller: len(cfg.Voters) > 0 && cfg.IsController, File: settingsFile}),
		syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}),
		os.Rename(file.Name(), path),
	)
	return &announcement{file: file, path: path}, err
}

// up tells glass health that the node has started, and where to ask it.
func (a *announcement) up(listeners map[string]string, cfg *config.Broker) {
	line := upLine{Listeners: listeners}
	for name := range listeners {
		if cfg.Protocol(name).UsesTLS() {
			line.WithTLS = append(line.WithTLS, name)
		}
	}
	if a != nil {
		_ = json.NewEncoder(a.file).Encode(line) // or else health says that it is still starting
	}
}

func (a *announcement) withdraw() {
	if a != nil {
		_ = os.Remove(a.path)
		_ = a.file.Close()
	}
}

// running lists the live nodes of this log folder, and clears away the dead.
func running() ([]*pidFile, error) {
	folder := pidFolder()
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var nodes []*pidFile
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "node-") || !strings.HasSuffix(entry.Name(), ".pid") {
			continue
		}
		node := &pidFile{}
		if node.file, err = os.Open(filepath.Join(folder, entry.Name())); errors.Is(err, os.ErrNotExist) {
			continue // it has just stopped
		} else if err != nil {
			return nil, err
		}
		lines := json.NewDecoder(node.file)
		if lines.Decode(node) != nil || node.Version != 1 {
			continue // somebody else's file
		}
		_ = lines.Decode(&node.up) // a node that is starting has not written it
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
