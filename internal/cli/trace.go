package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// TraceUsage is the help of a --trace flag.
const TraceUsage = "print each step of the bootstrap: connections, metadata, and the first request to each broker (not in Kafka)"

// Watch reports on a client's connections. It always says when a broker cannot
// be reached or stops answering. With steps, it also says whom the client dials
// and what it first asks of each.
func Watch(out io.Writer, steps bool) kgo.Opt {
	return kgo.WithHooks(&watcher{out: out, steps: steps, said: map[string]bool{}})
}

type watcher struct {
	out   io.Writer
	steps bool

	mu   sync.Mutex
	said map[string]bool // a client retries many times a second, and once is enough
}

func (w *watcher) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	address := net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
	w.step("connect to %s (%s)", address, role(broker))
	if err == nil || errors.Is(err, context.Canceled) {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.said, address)
		return
	}
	w.step("no answer from %s (%s)", address, role(broker))
	// Dial speaks for the bootstrap list.
	if dial, failed := errors.AsType[*net.OpError](err); failed && broker.NodeID >= 0 && w.first(address) {
		Log(w.out, "WARN", "Connection to node %d (%s) could not be established. Node may not be available. "+
			"That address is the one that the broker advertises (advertised.listeners): %v", broker.NodeID, address, dial.Err)
	}
}

func (w *watcher) OnBrokerWrite(broker kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	switch api := kmsg.Key(key); api {
	case kmsg.Metadata, kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.ConsumerGroupHeartbeat, kmsg.Produce, kmsg.Fetch:
		w.step("send %s to %s", api.Name(), role(broker))
	}
}

func (w *watcher) OnBrokerRead(broker kgo.BrokerMetadata, key int16, _ int, _, waited time.Duration, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		Log(w.out, "INFO", "Disconnecting from node %d due to request timeout. A %s request had no answer for %d ms.",
			max(broker.NodeID, -1), kmsg.NameForKey(key), waited.Milliseconds())
	}
}

func (w *watcher) step(format string, args ...any) {
	if !w.steps {
		return
	}
	if line := fmt.Sprintf(format, args...); w.first(line) {
		fmt.Fprintln(w.out, "trace:", line)
	}
}

func (w *watcher) first(subject string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	said := w.said[subject]
	w.said[subject] = true
	return !said
}

// role tells an address that the user gave from one that the metadata gave.
// Until a client has metadata, it does not know any broker's id.
func role(broker kgo.BrokerMetadata) string {
	if broker.NodeID < 0 {
		return "bootstrap"
	}
	return fmt.Sprintf("broker %d", broker.NodeID)
}
