package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	megabyte    = 1 << 20
	memoryCap   = 512 * megabyte
	plentyFiles = 8192
)

// smallAccount gives requests an eighth of the default, so that a test fills it quickly.
var smallAccount = []string{"queued.max.request.bytes=67108864", "socket.request.max.bytes=67108864"}

// capped is a broker process under limits that the kernel enforces, with a client
// that was there before the trouble began.
type capped struct {
	*cluster.Node
	t         *testing.T
	bystander *harness.Conn
	topic     string
}

// startCapped starts a broker. Only Linux holds a process to ulimit -d. In a build
// with cgo, each thread's whole stack counts against that, so stacks are kept small.
func startCapped(t *testing.T, memory, files int, settings ...string) *capped {
	harness.GlassOnly(t, "its limits are different")
	c := harness.New(t, cluster.Spec{Settings: settingsOf(settings)})
	script := fmt.Sprintf("#!/bin/sh\nulimit -s 512\nulimit -d %d\nulimit -n %d || exit\nexec '%s' \"$@\"\n", memory/1024, files, c.Spec.Glass)
	c.Spec.Glass = filepath.Join(t.TempDir(), "capped")
	writeScript(t, c.Spec.Glass, script)
	require.NoError(t, c.Start(harness.Context(t)))

	b := &capped{Node: c.Brokers[0], t: t, bystander: harness.Dial(t, c.Brokers[0].Address)}
	b.topic = b.bystander.Topic(1)
	t.Cleanup(func() {
		require.True(t, b.Running(), "the broker died")
		require.NotContains(t, b.Output(), "panicked")
		if runtime.GOOS == "linux" {
			t.Logf("at most %d MiB were resident", b.peakMemory()/megabyte)
			require.Less(t, b.peakMemory(), memory)
		}
	})
	return b
}

// settingsOf reads settings that are written "name=value".
func settingsOf(written []string) map[string]string {
	settings := map[string]string{}
	for _, setting := range written {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	return settings
}

func (b *capped) peakMemory() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", b.PID()))
	require.NoError(b.t, err)
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	require.NotNil(b.t, peak, "the broker died")
	kilobytes, err := strconv.Atoi(string(peak[1]))
	require.NoError(b.t, err)
	return kilobytes * 1024
}

// writeScript keeps other tests from forking meanwhile: a child that held the
// file open for writing would make running it fail.
func writeScript(t *testing.T, path, script string) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
}

func (b *capped) dial() *harness.Conn { return harness.Dial(b.t, b.Address) }

// requireServing writes a record and reads it back.
func (b *capped) requireServing() {
	b.t.Helper()
	offset := b.bystander.Append(b.topic, "still here")
	require.Equal(b.t, []string{"still here"}, harness.Values(harness.Records(b.t, b.bystander.Fetch(b.topic, offset))))
}

func (b *capped) events() harness.Events { return harness.EventsOf(b.t, b.Node) }

// awaitClosedFor waits until the broker has closed a connection for a cause that mentions this.
func (b *capped) awaitClosedFor(cause string) {
	b.t.Helper()
	b.events().Await("connection-closed", harness.Mentions("cause", cause))
}

// awaitConnections waits until this many clients with the id are connected.
func (b *capped) awaitConnections(clientID string, count int) {
	b.t.Helper()
	harness.WaitFor(b.t, "the number of connections", count, func() int {
		return strings.Count(harness.Run(b.t, "", harness.Glass(b.t), "sockets", strconv.Itoa(b.PID())), " "+clientID)
	})
}

// awaitRoomFor waits until a request of about this size is served, as it must be
// once the memory that others held is back.
func (b *capped) awaitRoomFor(bytes int) {
	b.t.Helper()
	request := harness.Produce("missing", 0, make([]byte, bytes))
	request.Version = 9
	harness.Wait(b.t, func() error {
		_, err := cluster.Request(harness.Context(b.t), b.Address, request)
		return err
	})
}

// atOnce sends a request on many connections. A closed one has a nil response.
func (b *capped) atOnce(connections int, request kmsg.Request) []kmsg.Response {
	ctx, responses := harness.Context(b.t), make([]kmsg.Response, connections)
	var clients sync.WaitGroup
	for i := range responses {
		clients.Go(func() { responses[i], _ = cluster.Request(ctx, b.Address, request) })
	}
	clients.Wait()
	require.NoError(b.t, ctx.Err(), "%s was neither answered nor refused", kmsg.NameForKey(request.Key()))
	return responses
}

func frameOf(request kmsg.Request) []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("trouble")).AppendRequest(nil, request, 1)
}

// flood sends bytes on many connections, and reads from none. The broker may close them.
func (b *capped) flood(connections int, bytes []byte) (vanish func()) {
	var conns []*harness.Conn
	for range connections {
		conn := b.dial()
		require.NoError(b.t, conn.SetDeadline(time.Now().Add(harness.Patience)))
		_, _ = conn.Write(bytes)
		conns = append(conns, conn)
	}
	return func() {
		for _, conn := range conns {
			_ = conn.Close()
		}
	}
}
