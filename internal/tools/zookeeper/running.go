package zookeeper

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// startedFile, in a log folder, spares every other broker's start a run of ps.
const startedFile = ".zookeeper-started"

// mark is a word on a server's command line, by which ps finds it. It is ASCII, because
// ps prints other letters differently in each locale.
func mark(name, path string) string {
	return "-Dglassbroker." + name + "=" + (&url.URL{Path: path}).EscapedPath()
}

// noteStart may fail, as in a container that cannot write there. Only a hint is lost.
func noteStart(logs string) {
	_ = os.MkdirAll(logs, 0o755)
	_ = os.WriteFile(filepath.Join(logs, startedFile), nil, 0o644)
}

// RunsHere reports whether a server is running that was started from this folder, or
// with the same LOG_DIR.
func RunsHere() bool {
	logs, err := logFolder()
	if err != nil {
		return false
	}
	if _, err := os.Stat(filepath.Join(logs, startedFile)); err != nil {
		return false
	}
	pids, _ := servers(mark("logs", logs)) // without ps, none is known
	return len(pids) > 0
}

// servers lists this user's ZooKeeper servers whose command line has the mark.
func servers(mark string) (pids []int, err error) {
	listing, err := exec.Command("ps", "xww", "-o", "pid=", "-o", "args=").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list processes with ps: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		if strings.Contains(line, mark+" -D") && strings.Contains(line, serverClass) {
			pid, err := strconv.Atoi(strings.Fields(line)[0])
			if err != nil {
				return nil, err
			}
			pids = append(pids, pid)
		}
	}
	return pids, nil
}
