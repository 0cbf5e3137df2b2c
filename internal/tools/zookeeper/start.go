package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"glassbroker"
)

const serverClass = "org.apache.zookeeper.server.quorum.QuorumPeerMain"

// started is in the last line of a lone server's start, and in the line with which
// one of an ensemble begins to look for the others. Both have their ports by then.
var started = regexp.MustCompile(`ContainerManager|LOOKING`)

// StartCommand is zookeeper-server-start.sh.
func StartCommand() *cobra.Command {
	var daemon bool
	command := &cobra.Command{
		Use:     "zookeeper-server-start [-daemon] [FILE]",
		Short:   "Start Apache ZooKeeper, which needs Java",
		Long:    "Starts Apache ZooKeeper. Without FILE it is one server on 127.0.0.1:2181, with its data in ./data-zookeeper.",
		Example: "  glass zookeeper-server-start -daemon config/zookeeper.properties",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			installed, err := Install(command.Context(), command.ErrOrStderr())
			if err != nil {
				return err
			}
			logs, err := logFolder()
			if err != nil {
				return err
			}
			file, err := settingsFile(args, logs)
			if err != nil {
				return err
			}
			noteStart(logs)
			server := installed.Server(file, mark("logs", logs), mark("file", file))
			if daemon {
				return startDaemon(command.Context(), server, filepath.Join(logs, strings.TrimSuffix(filepath.Base(file), ".properties")+".out"))
			}
			return become(server)
		},
	}
	command.Flags().BoolVar(&daemon, "daemon", false, "run in the background, with the output of NAME.properties in logs/NAME.out (or in LOG_DIR)")
	return command
}

// Server returns the command that runs a server with the settings in a file.
func (i Installation) Server(file string, javaOptions ...string) *exec.Cmd {
	// The admin server would listen on port 8080 of every interface.
	return i.run("info", append(javaOptions, "-Dzookeeper.admin.enableServer=false", serverClass, file)...)
}

func logFolder() (string, error) { return filepath.Abs(cmp.Or(os.Getenv("LOG_DIR"), "logs")) }

func settingsFile(args []string, logs string) (string, error) {
	if len(args) == 0 {
		file := filepath.Join(logs, "zookeeper.properties")
		return file, errors.Join(os.MkdirAll(logs, 0o755), os.WriteFile(file, []byte(glassbroker.ZooKeeperProperties), 0o644))
	}
	if _, err := os.ReadFile(args[0]); err != nil {
		return "", fmt.Errorf("%w\nLeave the file out to start one server on 127.0.0.1:2181", err)
	}
	return filepath.Abs(args[0])
}

// startDaemon returns once the server runs, or says why it does not.
func startDaemon(ctx context.Context, server *exec.Cmd, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	output, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer output.Close()
	earlier, err := output.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	server.Stdout, server.Stderr, server.SysProcAttr = output, output, &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- server.Wait() }()
	said := func() []byte {
		all, _ := os.ReadFile(path) // what cannot be read has said nothing
		return all[min(int(earlier), len(all)):]
	}
	for giveUp := time.After(time.Minute); !started.Match(said()); {
		select {
		case <-exited:
			causes := regexp.MustCompile(`(?m)^(Caused by: )?[\w.$]+(Exception|Error): .*`).FindAll(said(), -1)
			if len(causes) == 0 {
				return fmt.Errorf("ZooKeeper did not start: see %s", path)
			}
			return fmt.Errorf("ZooKeeper did not start: %s\nThe rest is in %s", causes[len(causes)-1], path)
		case <-giveUp:
			return fmt.Errorf("ZooKeeper runs as process %d but has not said that it is ready: see %s", server.Process.Pid, path)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
