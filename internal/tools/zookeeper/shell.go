package zookeeper

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// ShellCommand is zookeeper-shell.sh.
func ShellCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "zookeeper-shell HOST:PORT[/CHROOT] [COMMAND]...",
		Short:   "Look into ZooKeeper with its own shell",
		Example: "  glass zookeeper-shell localhost:2181\n  glass zookeeper-shell localhost:2181 get /controller",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
				return errors.New("name the server, as in: zookeeper-shell.sh localhost:2181")
			}
			installed, err := Install(command.Context(), command.ErrOrStderr())
			if err != nil {
				return err
			}
			return become(installed.run("off", append([]string{"org.apache.zookeeper.ZooKeeperMain", "-server"}, args...)...))
		},
	}
	command.Flags().SetInterspersed(false) // the -R of "ls -R /" is the shell's
	return command
}

// become replaces this process, so that signals and the terminal reach Java itself.
func become(java *exec.Cmd) error {
	return syscall.Exec(java.Path, java.Args, os.Environ())
}
