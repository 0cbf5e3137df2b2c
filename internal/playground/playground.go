package playground

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/internal/live"
)

const (
	firstTopic   = "orders"
	startTimeout = 2 * time.Minute
	stopTimeout  = 10 * time.Second
)

// playground is the cluster and its clients.
type playground struct {
	options
	lock     *os.File // the folder, held against a second playground
	cluster  *cluster.Cluster
	network  *network
	watcher  *live.Watcher
	producer *producer

	mu        sync.Mutex // guards the rest, and lets one button act at a time
	closed    bool
	frozen    map[int32]int // the PID that was sent SIGSTOP, by node
	consumers []*consumer
	hired     int // how many consumers there have been
}

func open(o options) (_ *playground, err error) {
	glass, err := os.Executable()
	if err = errors.Join(err, o.checkPorts()); err != nil {
		return nil, err
	}
	folder, err := o.folder()
	if err != nil {
		return nil, err
	}
	p := &playground{options: o, network: newNetwork(), frozen: map[int32]int{}}
	p.watcher = &live.Watcher{Nodes: p.pids}
	if p.lock, err = os.Open(folder); err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(p.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock %s, which another playground may be using: %w", folder, err), p.lock.Close())
	}
	if p.cluster, err = o.layOut(folder, glass, p.network); err == nil {
		p.producer, err = newProducer(p.cluster.Addresses(), p.watcher)
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *playground) pids() map[int32]int {
	pids := map[int32]int{}
	for _, node := range p.cluster.Nodes() {
		pids[node.ID] = node.PID()
	}
	return pids
}

// metricsAddresses are on loopback whatever --bind says, since they ask for no password.
func (p *playground) metricsAddresses() string {
	var addresses []string
	for _, node := range p.cluster.Nodes() {
		addresses = append(addresses, node.MetricsAddress)
	}
	return strings.Join(addresses, ",")
}

// start returns once every node serves and there is a topic to play with.
func (p *playground) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := p.cluster.Start(ctx); err != nil {
		for _, node := range p.cluster.Nodes() {
			if words := lastWords(node); !node.Running() && words != "" {
				return fmt.Errorf("node %d did not start: %s", node.ID, words)
			}
		}
		return err
	}
	err := p.producer.topics.create(ctx, firstTopic, -1, -1)
	if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("creating topic %s: %w", firstTopic, err)
	}
	return nil
}

var errorLine = regexp.MustCompile(`\] ERROR \[[^]]*\] [\w-]+: (.*) \(\S+\)\n$`)

// lastWords is the error that a node's output ends with, if it does.
func lastWords(node *cluster.Node) string {
	if found := errorLine.FindStringSubmatch(node.Output()); found != nil {
		return strings.TrimSpace(found[1])
	}
	return ""
}

func (p *playground) close() error {
	defer p.lock.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.network.mend()
	defer p.network.close()
	for _, c := range p.consumers {
		c.process.Kill()
	}
	if p.producer != nil {
		p.producer.close()
	}
	if p.cluster != nil {
		if p.data != "" {
			p.stopNodes()
		}
		p.cluster.Close()
	}
	if p.data == "" {
		return os.RemoveAll(p.lock.Name())
	}
	return nil
}

// stopNodes spares a kept cluster the recovery that follows kill -9.
func (p *playground) stopNodes() {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	var stopping sync.WaitGroup
	for _, node := range p.cluster.Nodes() {
		stopping.Go(func() { _ = node.Stop(ctx) }) // one that lingers is killed next
	}
	stopping.Wait()
}
