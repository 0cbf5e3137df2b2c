package zookeeper

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// logsMark, with a log folder, is on the command line of each server started here.
const logsMark = "-Dglassbroker.logs="

// StopCommand is zookeeper-server-stop.sh. Kafka's stops every ZooKeeper on the
// machine, and this one only those that are meant.
func StopCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "zookeeper-server-stop [FILE]",
		Short:   "Stop the ZooKeeper servers that were started from this folder, or the one with FILE",
		Example: "  glass zookeeper-server-stop",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			logs, err := logFolder()
			mark := logsMark + logs + " -D"
			if len(args) == 1 {
				var file string
				file, err = filepath.Abs(args[0])
				mark = serverClass + " " + file + "\n"
			}
			if err != nil {
				return err
			}
			return stop(mark)
		},
	}
}

func stop(mark string) error {
	pids, err := servers(mark)
	if err != nil {
		return err
	}
	if len(pids) == 0 {
		return errors.New("No zookeeper server to stop") //nolint:staticcheck // Kafka's words
	}
	for _, pid := range pids {
		if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
			return fmt.Errorf("cannot stop process %d: %w", pid, err)
		}
	}
	for began := time.Now(); err == nil && len(pids) > 0; pids, err = servers(mark) {
		if time.Since(began) > time.Minute {
			return fmt.Errorf("ZooKeeper was told to stop a minute ago, and process %d still runs", pids[0])
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// servers lists this user's ZooKeeper servers whose command line has the mark.
func servers(mark string) (pids []int, err error) {
	listing, err := exec.Command("ps", "xww", "-o", "pid=", "-o", "args=").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list processes with ps: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		if strings.Contains(line, mark) && strings.Contains(line, logsMark) && strings.Contains(line, serverClass) {
			pid, err := strconv.Atoi(strings.Fields(line)[0])
			if err != nil {
				return nil, err
			}
			pids = append(pids, pid)
		}
	}
	return pids, nil
}
