package server

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// stopPatience is well above the time that handing over leadership may take.
const stopPatience = 2 * time.Minute

// StopCommand returns kafka-server-stop.sh. Kafka's signals every broker on the
// machine. This one knows only the nodes that log where it would.
//
//nolint:staticcheck // the errors are printed as they are
func StopCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "server-stop [FILE]",
		Short: "Stop a node cleanly, and wait until it has stopped",
		Long: "Stop the node that was started from this folder, or with the same LOG_DIR.\n" +
			"If there are several, choose by the FILE that it was started with, by id or by role.",
		Example: "  glass server-stop\n  glass server-stop --node-id 2",
		Args:    cobra.MaximumNArgs(1),
	}
	id := command.Flags().Int32("node-id", 0, "stop the node with this `ID`")
	role := command.Flags().String("process-role", "", "stop every node with exactly these `ROLES`: broker, controller or broker,controller")
	command.RunE = func(command *cobra.Command, args []string) error {
		all, err := running()
		if err != nil {
			return err
		}
		chosen := slices.DeleteFunc(slices.Clone(all), func(node *pidFile) bool {
			return command.Flags().Changed("node-id") && node.NodeID != *id ||
				*role != "" && node.roles() != *role ||
				len(args) > 0 && !sameFile(node.File, args[0])
		})
		switch {
		case len(all) == 0:
			return fmt.Errorf("No kafka server to stop\nNo running node writes to %s. Run this in the folder where the node was started, or with its LOG_DIR", inLogFolder(serverLog))
		case len(chosen) == 0:
			return fmt.Errorf("No kafka server to stop\nNone of these matches:%s", describe(all))
		case len(chosen) > 1 && *role == "":
			return fmt.Errorf("Several nodes are running. Choose with --node-id, --process-role or the node's file:%s", describe(chosen))
		}
		for _, node := range chosen {
			err = errors.Join(err, node.stop(command.OutOrStdout()))
		}
		return err
	}
	return command
}

func (p *pidFile) stop(out io.Writer) error {
	pid, alive := p.holder()
	if alive && pid <= 0 {
		return fmt.Errorf("node %d runs in another container or on another machine: stop it there", p.NodeID)
	}
	if alive {
		if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
			return fmt.Errorf("node %d (pid %d): %w", p.NodeID, pid, err)
		}
	}
	for deadline := time.Now().Add(stopPatience); alive; _, alive = p.holder() {
		if time.Now().After(deadline) {
			return fmt.Errorf("node %d (pid %d) has not stopped after %v. See %s", p.NodeID, pid, stopPatience, inLogFolder(serverLog))
		}
		time.Sleep(20 * time.Millisecond)
	}
	fmt.Fprintf(out, "Node %d has stopped.\n", p.NodeID)
	return nil
}

func (p *pidFile) roles() string {
	switch {
	case p.Broker && p.Controller:
		return "broker,controller"
	case p.Broker:
		return "broker"
	}
	return "controller"
}

func describe(nodes []*pidFile) string {
	var list strings.Builder
	for _, node := range nodes {
		pid, _ := node.holder()
		fmt.Fprintf(&list, "\n  node %d  pid %d  %s  %s", node.NodeID, pid, node.roles(), node.File)
	}
	return list.String()
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
