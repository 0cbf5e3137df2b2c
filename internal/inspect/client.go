package inspect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

const patience = 15 * time.Second

// Process is a running broker, by its PID.
type Process int

// ParseProcess reads a command's arguments, which must be just a PID.
func ParseProcess(arguments []string) (Process, error) {
	if len(arguments) == 1 {
		if pid, err := strconv.ParseInt(arguments[0], 10, 32); err == nil && pid > 0 {
			return Process(pid), nil
		}
	}
	return 0, fmt.Errorf("expected the PID of one broker, and got %q. `pgrep -f server-start` lists them", arguments)
}

// State returns what the node knows of the cluster, and what it holds.
func (p Process) State(ctx context.Context) (State, error) {
	return getJSON[State](ctx, p, "/state")
}

// Records returns the last few records of a partition that the broker leads.
func (p Process) Records(ctx context.Context, tp metadata.TopicPartition) ([]Record, error) {
	return getJSON[[]Record](ctx, p, fmt.Sprintf("/records?topic=%s&partition=%d", url.QueryEscape(tp.Topic), tp.Partition))
}

// Record returns one record of such a partition, however long it is.
func (p Process) Record(ctx context.Context, tp metadata.TopicPartition, offset int64) ([]Record, error) {
	return getJSON[[]Record](ctx, p, fmt.Sprintf("/records?topic=%s&partition=%d&offset=%d", url.QueryEscape(tp.Topic), tp.Partition, offset))
}

// Traffic returns the clients' exchanges that follow the given sequence number.
func (p Process) Traffic(ctx context.Context, after int64) (Traffic, error) {
	return getJSON[Traffic](ctx, p, fmt.Sprintf("/traffic?after=%d", after))
}

// Latest returns the last request of each API from each client id.
func (p Process) Latest(ctx context.Context) ([]Latest, error) {
	return getJSON[[]Latest](ctx, p, "/latest")
}

// Threads returns a thread dump.
func (p Process) Threads(ctx context.Context) (threads.Dump, error) {
	return getJSON[threads.Dump](ctx, p, "/threads")
}

// Sockets returns the TCP sockets, in the order of their descriptors.
func (p Process) Sockets(ctx context.Context) ([]Socket, error) {
	return getJSON[[]Socket](ctx, p, "/sockets")
}

// Queues returns each request queue's depth and latest requests.
func (p Process) Queues(ctx context.Context) ([]Queue, error) {
	return getJSON[[]Queue](ctx, p, "/queues")
}

// Events returns the remembered events that follow the given sequence number.
func (p Process) Events(ctx context.Context, after int64) ([]events.Entry, error) {
	return getJSON[[]events.Entry](ctx, p, fmt.Sprintf("/events?after=%d", after))
}

// Profile samples the CPU for that long, and returns the result in pprof's format.
func (p Process) Profile(ctx context.Context, length time.Duration) ([]byte, error) {
	return p.get(ctx, fmt.Sprintf("/profile?for=%dns", length), length+patience)
}

func getJSON[T any](ctx context.Context, p Process, path string) (answer T, err error) {
	body, err := p.get(ctx, path, patience)
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

func (p Process) get(ctx context.Context, path string, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://broker"+path, nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, int(p)) },
	}
	response, err := transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("process %d does not answer. If it was stopped, `kill -CONT %[1]d` resumes it: %w", p, err)
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("process %d refused: %s", p, bytes.TrimSpace(body))
	}
	return body, err
}
