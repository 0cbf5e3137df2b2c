package zookeeper

import (
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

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
			wanted := mark("logs", logs)
			if len(args) == 1 {
				var file string
				file, err = filepath.Abs(args[0])
				wanted = mark("file", file)
			}
			if err != nil {
				return err
			}
			return stop(wanted)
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
