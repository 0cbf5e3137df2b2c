package server

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"glassbroker/broker"
	"glassbroker/broker/config"
)

const detachedFlag = "detached"

// report is what a starting daemon tells the command that launched it, through a
// pipe. A pipe that closes before Running means that the daemon has ended.
type report struct {
	Line    string
	Running bool
}

// launch starts this program again in a session of its own, and waits to hear
// how that went. Kafka's -daemon returns at once, and succeeds even if the
// broker dies a second later.
func launch(command *cobra.Command, file, overrides []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	console, err := appendTo(consoleLog)
	if err != nil {
		return fmt.Errorf("a daemon needs a folder for its log, and LOG_DIR can name another: %w", err)
	}
	defer console.Close()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()

	// Not program's own name, which may be that of a script's link.
	args := slices.Concat([]string{"glass", "server-start", "--" + detachedFlag}, file)
	for _, override := range overrides {
		args = append(args, "--override", override)
	}
	daemon := &exec.Cmd{
		Path: program, Args: args, Stdout: console, Stderr: console,
		ExtraFiles: []*os.File{reporter}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = daemon.Start()
	_ = reporter.Close() // or the pipe would stay open after the daemon's end
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(reports); ; {
		var next report
		if decoder.Decode(&next) != nil {
			break
		}
		if next.Running {
			fmt.Fprintf(command.OutOrStdout(), "%s Its pid is %d, and its log is %s\n", next.Line, daemon.Process.Pid, inLogFolder(serverLog))
			return nil
		}
		fmt.Fprintln(command.ErrOrStderr(), next.Line)
	}
	_ = daemon.Wait() // ProcessState says more
	if daemon.ProcessState.ExitCode() == 1 {
		return fmt.Errorf("The node did not start. Its log is %s", inLogFolder(serverLog)) //nolint:staticcheck // printed as it is
	}
	//nolint:staticcheck // printed as it is
	return fmt.Errorf("The node did not start (%v). See %s and %s", daemon.ProcessState, inLogFolder(serverLog), inLogFolder(consoleLog))
}

// launcher is the daemon's end of the pipe. A nil launcher hears nothing.
type launcher struct {
	mu   sync.Mutex
	pipe *os.File
}

// openLauncher takes the first descriptor after the three standard ones.
func openLauncher() *launcher { return &launcher{pipe: os.NewFile(3, "launcher")} }

func (l *launcher) send(r report) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = json.NewEncoder(l.pipe).Encode(r) // fails once nobody is waiting any more
}

// othersPatience is how long -daemon waits for a node that depends on others.
const othersPatience = 5 * time.Second

// starting lets go of the launcher if the node may be waiting for another: the
// command that starts that one is often the next line of the same script.
func (l *launcher) starting(cfg *config.Broker) {
	if l == nil || cfg.IsController && len(cfg.Voters) == 1 {
		return
	}
	others := "the controllers"
	if cfg.ZooKeeperConnect != "" {
		others = "ZooKeeper"
	}
	time.AfterFunc(othersPatience, func() {
		l.send(report{fmt.Sprintf("Node %d is running but not up yet: it needs %s.", cfg.NodeID, others), true})
	})
}

func (l *launcher) up(cfg *config.Broker, node *broker.Node) {
	var addresses []string
	for _, listener := range node.Listeners() {
		if !cfg.IsBroker || !slices.Contains(cfg.ControllerListeners, listener.Listener) {
			addresses = append(addresses, listener.Listener+"://"+listener.Address())
		}
	}
	l.send(report{fmt.Sprintf("Node %d is up on %s.", cfg.NodeID, strings.Join(addresses, ", ")), true})
}
