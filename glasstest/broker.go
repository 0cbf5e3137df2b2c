package glasstest

import (
	"context"
	"errors"
	"fmt"

	"glassbroker/broker"
	"glassbroker/broker/config"
)

// Broker is one broker of a Cluster.
type Broker struct {
	cluster *Cluster
	address string
	node    *node
}

// Address returns its HOST:PORT, which stays the same when it starts again.
func (b *Broker) Address() string { return b.address }

// Stop shuts the broker down as SIGTERM would, and returns when the others have
// stopped listing it. It does nothing to a broker that is stopped.
func (b *Broker) Stop() {
	b.cluster.t.Helper()
	b.cluster.must(b.node.stop())
	b.cluster.awaitAgreement()
}

// Start starts the broker again with its data, and returns when the others list it.
// It does nothing to a broker that is running.
func (b *Broker) Start() {
	b.cluster.t.Helper()
	b.cluster.must(b.node.start())
	b.cluster.awaitAgreement()
}

// node is a broker or the controller.
type node struct {
	id       int32
	settings []string
	running  *broker.Node // nil while it is stopped
}

func (n *node) start() error {
	if n.running != nil {
		return nil
	}
	// No environment: the KAFKA_* variables of a test are meant for its clients.
	cfg, warnings, err := config.Load("", nil, n.settings)
	for _, warning := range warnings {
		warning.Log()
		if warning.Kind == "setting-unknown" || warning.Kind == "setting-misnamed" { // nobody reads a passing test's log
			err = errors.Join(err, errors.New(warning.String()))
		}
	}
	if err != nil {
		return err
	}
	if cfg.MetricsAddress != "" {
		return errors.New("metrics.address is served by glass server-start, and not by a broker inside a test")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	n.running, err = broker.Start(ctx, cfg)
	if err != nil {
		return fmt.Errorf("node %d cannot start: %w", n.id, err)
	}
	return nil
}

func (n *node) stop() error {
	if n.running == nil {
		return nil
	}
	var failure error
	select {
	case failure = <-n.running.Failed():
	default:
	}
	err := errors.Join(failure, n.running.Close())
	n.running = nil
	if err != nil {
		return fmt.Errorf("node %d has stopped with an error: %w", n.id, err)
	}
	return nil
}
