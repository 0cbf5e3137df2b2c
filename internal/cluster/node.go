package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
)

// Node is one server. Anyone may ask about it, but only one goroutine at a time
// should start, stop or wipe it.
type Node struct {
	ID                int32
	Address           string // for clients; empty on a separate controller
	ControllerAddress string // empty unless it is a voter
	MetricsAddress    string // empty unless the spec asks for metrics
	Dir               string
	// Settings are written to the node's properties file at each start.
	Settings map[string]string

	cluster *Cluster
	process atomic.Pointer[Process]
}

// DataDir is the node's log.dirs.
func (n *Node) DataDir() string { return filepath.Join(n.Dir, "data") }

// LogDir is the node's LOG_DIR, which holds server.log.
func (n *Node) LogDir() string { return filepath.Join(n.Dir, "logs") }

func (n *Node) outputFile() string { return filepath.Join(n.Dir, "output.log") }

// Output returns all that the node has printed, over all of its starts.
func (n *Node) Output() string {
	output, _ := os.ReadFile(n.outputFile()) // there is none before the first start
	return string(output)
}

// Running reports whether the node has a process, frozen or not.
func (n *Node) Running() bool { return n.process.Load().Running() }

// PID returns the id of the node's process, or 0.
func (n *Node) PID() int {
	if p := n.process.Load(); p.Running() {
		return p.command.Process.Pid
	}
	return 0
}

// Start launches the node and waits until it serves: a broker must have been let
// into the cluster, and a separate controller must answer.
func (n *Node) Start(ctx context.Context) error {
	if err := n.Launch(ctx); err != nil {
		return err
	}
	return n.awaitReady(ctx, []*Node{n})
}

// Launch starts the node's process and does not wait for it to serve.
func (n *Node) Launch(ctx context.Context) error {
	if n.Running() {
		return fmt.Errorf("node %d is already running", n.ID)
	}
	command, err := n.command(ctx)
	if err != nil {
		return fmt.Errorf("node %d: %w", n.ID, err)
	}
	output, err := os.OpenFile(n.outputFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer output.Close()
	command.Stdout, command.Stderr = output, output
	process, err := StartProcess(command)
	if err != nil {
		return fmt.Errorf("node %d: %w", n.ID, err)
	}
	n.process.Store(process)
	return nil
}

// Stop sends SIGTERM and waits. It is an error if the node does not end cleanly.
func (n *Node) Stop(ctx context.Context) error {
	process := n.process.Load()
	if err := process.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("stopping node %d: %w", n.ID, err)
	}
	_ = n.Thaw() // it may have ended already
	err := process.Wait(ctx)
	// After its shutdown hooks have run, a JVM exits with 128 plus the signal.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 128+int(syscall.SIGTERM) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("stopping node %d: %w", n.ID, err)
	}
	return nil
}

// Kill is kill -9. It returns when the process is gone.
func (n *Node) Kill() { n.process.Load().Kill() }

// Freeze halts the node as a long pause would: its sockets stay open, and it
// does nothing. It returns once that is so.
func (n *Node) Freeze(ctx context.Context) error {
	if err := n.process.Load().Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return Wait(ctx, func() error { return checkStopped(n.PID()) })
}

// Thaw lets a frozen node go on.
func (n *Node) Thaw() error { return n.process.Load().Signal(syscall.SIGCONT) }

// Wipe kills the node and deletes its data, as a new disk would.
func (n *Node) Wipe() error {
	n.Kill()
	return os.RemoveAll(n.DataDir())
}

// awaitReady waits until a broker lists the given brokers, or a separate
// controller answers. It gives up at once if the process ends.
func (n *Node) awaitReady(ctx context.Context, brokers []*Node) error {
	process := n.process.Load()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		err := process.Wait(ctx)
		cancel(errors.Join(errors.New("its process ended"), err))
	}()
	if err := Wait(ctx, func() error { return n.checkReady(ctx, brokers) }); err != nil {
		return fmt.Errorf("node %d did not start (see %s): %w", n.ID, n.outputFile(), err)
	}
	return nil
}

func (n *Node) checkReady(ctx context.Context, brokers []*Node) error {
	probe := Probe{ClientID: clientID}
	if n.Address == "" {
		return probe.CheckController(ctx, n.ControllerAddress)
	}
	var ids []int32
	for _, broker := range brokers {
		ids = append(ids, broker.ID)
	}
	return probe.CheckBroker(ctx, n.Address, ids...)
}
