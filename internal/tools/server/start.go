// Package server is kafka-server-start.sh and kafka-server-stop.sh: the process
// around a node, with its log, its signals and its place in the background.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"glassbroker/broker"
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/internal/cli"
	"glassbroker/internal/container"
	"glassbroker/internal/inspect"
	"glassbroker/internal/metrics"
	"glassbroker/internal/tools/zookeeper"
)

// StartCommand returns kafka-server-start.sh.
func StartCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "server-start [-daemon] [FILE] [--override NAME=VALUE]...",
		Short: "Start a broker, a controller, or both in one",
		Long: "Start a node. Settings come from FILE, then from KAFKA_* variables, then from --override.\n" +
			"With none, it is a whole cluster of one on localhost:9092, with its data in ./data.\n" +
			"Its log is server.log, in the folder that LOG_DIR names, or else in ./logs.",
		Example: "  glass server-start\n  glass server-start -daemon config/server.properties --override num.io.threads=2",
		Args:    atMostOneFile,

		DisableFlagsInUseLine: true,
	}
	flags := command.Flags()
	daemon := flags.Bool("daemon", false, "run in the background, and return once the node is up or has failed")
	overrides := flags.StringArray("override", nil, "a setting, as `NAME=VALUE`; may be repeated")
	detached := flags.Bool(detachedFlag, false, "this is the process that -daemon started")
	flags.Lookup(detachedFlag).Hidden = true

	command.RunE = func(command *cobra.Command, args []string) error {
		if *daemon {
			return launch(command, args, *overrides)
		}
		p := &process{file: strings.Join(args, ""), overrides: *overrides}
		console := command.OutOrStdout()
		if *detached {
			p.launcher, console = openLauncher(), nil
		}
		log := openLog(console)
		defer log.Close()
		return p.run(command.Context(), log)
	}
	return command
}

func atMostOneFile(command *cobra.Command, args []string) error {
	for i, word := range args {
		if _, err := os.Stat(word); err != nil && strings.Contains(word, "=") {
			return fmt.Errorf("a setting on the command line is written --override %s", cli.ShellQuote(word))
		}
		if i > 0 || strings.HasPrefix(word, "–") || strings.HasPrefix(word, "—") {
			return cli.NoArgs(command, args[i:])
		}
	}
	return nil
}

// process is this program while it is a node.
type process struct {
	file      string
	overrides []string
	launcher  *launcher // nil in the foreground
}

func (p *process) run(ctx context.Context, log *applicationLog) error {
	handler := events.NewHandler(log)
	slog.SetDefault(slog.New(handler))
	ctx, release := untilAskedToStop(ctx)
	defer release()
	inspector := inspect.Start(handler)
	defer inspector.Close()

	plan, cfg, err := p.load(ctx)
	if ctx.Err() != nil {
		return nil // it was asked to stop while it waited for an id
	}
	if err != nil {
		for problem := range strings.Lines(err.Error()) {
			p.say(events.Server.Error("bad-setting", "{problem}", "problem", strings.TrimSpace(problem)))
		}
		return cli.ExitCode(1)
	}
	slog.SetDefault(slog.New(plan.Handler(handler, cfg)))
	p.mentionUnusedZooKeeper(cfg)
	announced, err := announce(cfg, plan.File)
	if err != nil {
		p.say(events.Server.Warn("no-pid-file", "kafka-server-stop.sh will not find this node, so stop it with kill {pid}: {cause}",
			"pid", os.Getpid(), "cause", err))
	}
	defer announced.withdraw()

	p.launcher.starting(cfg)
	var node *broker.Node
	endpoint, err := metrics.Listen(cfg.MetricsAddress)
	if err == nil {
		defer endpoint.Close()
		node, err = broker.Start(ctx, cfg)
	}
	switch {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		p.say(events.Server.Info("start-cancelled", "node {node} was asked to stop before it had started", "node", cfg.NodeID))
		return nil
	case err != nil:
		for cause := range strings.Lines(err.Error()) {
			p.say(events.Server.Error("start-failed", "node {node} cannot start: {cause}", "node", cfg.NodeID, "cause", strings.TrimSpace(cause)))
		}
		return cli.ExitCode(1)
	}
	inspector.Attach(node)
	endpoint.Attach(node)
	p.launcher.up(cfg, node)
	listeners := ownListeners(node)
	go func() {
		// Whoever waits for a healthy container expects its topics too.
		if cfg.IsBroker {
			plan.CreateTopics(ctx, node.Dialer(), listeners[cfg.InterBrokerListener])
		}
		if ctx.Err() == nil {
			announced.up(listeners, cfg)
			plan.SayStarted(cfg.NodeID, cfg.IsBroker)
		}
	}()
	return serve(ctx, cfg, node)
}

// load reads the settings, and in the Docker image what that adds beneath them.
func (p *process) load(ctx context.Context) (*container.Plan, *config.Broker, error) {
	plan, err := container.Prepare(ctx, p.file, os.Environ(), p.overrides)
	for _, note := range plan.Notes {
		p.say(note)
	}
	if err != nil {
		return nil, nil, err
	}
	cfg, warnings, err := config.Load(plan.File, plan.Environment, p.overrides)
	for _, warning := range warnings {
		p.say(plan.Review(warning))
	}
	return plan, cfg, err
}

// mentionUnusedZooKeeper is for the quickstart of before Kafka 4, whose
// config/server.properties was the file for ZooKeeper.
func (p *process) mentionUnusedZooKeeper(cfg *config.Broker) {
	if cfg.ZooKeeperConnect == "" && zookeeper.RunsHere() {
		p.say(events.Server.Warn("zookeeper-unused",
			"ZooKeeper runs here, but this node has no zookeeper.connect and will leave it empty. To use it, stop this node and start one with config/zookeeper-broker.properties"))
	}
}

// ownListeners gives each listener's address as this machine dials it.
func ownListeners(node *broker.Node) map[string]string {
	addresses := map[string]string{}
	for _, listener := range node.Listeners() {
		host := listener.Host
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		addresses[listener.Listener] = net.JoinHostPort(host, fmt.Sprint(listener.Port))
	}
	return addresses
}

// serve waits for the end, and stops the node in good order whatever the reason.
func serve(ctx context.Context, cfg *config.Broker, node *broker.Node) error {
	var err error
	select {
	case <-ctx.Done():
	case err = <-node.Failed():
	}
	for _, cause := range []error{err, node.Close()} {
		if cause != nil {
			events.Server.Error("stopped-by-error", "node {node} has stopped with an error: {cause}", "node", cfg.NodeID, "cause", cause).Log()
			err = cli.ExitCode(1)
		}
	}
	return err
}

// say logs an event of the start, and shows it to whoever typed -daemon.
func (p *process) say(event events.Event) {
	event.Log()
	p.launcher.send(report{Line: event.Level.String() + " " + event.String()})
}

func untilAskedToStop(ctx context.Context) (context.Context, context.CancelFunc) {
	// A broker whose output was piped into head must outlive head.
	signal.Ignore(syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // nohup means what it says
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}
