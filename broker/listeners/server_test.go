package listeners

import (
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/budget"
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const patience = time.Minute

// server is a listener with handlers behind it, and the events that they log.
type server struct {
	*Listener
	t   testing.TB
	log *events.Handler
}

func testSettings() *config.Broker {
	return &config.Broker{
		NodeID: 1, NetworkThreads: 3, MaxConnections: 1000, SocketRequestMaxBytes: 100 << 20, QueuedMaxRequestBytes: -1,
		Listeners: []metadata.Endpoint{{Listener: "PLAINTEXT", Host: "127.0.0.1"}},
	}
}

func serve(t testing.TB, cfg *config.Broker, handle func(*threads.Request), divert func(net.Conn)) *server {
	log := events.NewHandler(io.Discard)
	slog.SetDefault(slog.New(log))
	bound, err := Bind(cfg.Listeners)
	require.NoError(t, err)
	queue := threads.NewRequestQueue(500)
	t.Cleanup(threads.StartHandlers(queue, 8, handle).Stop)
	t.Cleanup(bound[0].Close)
	require.NoError(t, bound[0].Serve(cfg, queue, budget.NewPool(cfg.QueuedMaxRequestBytes), divert))
	return &server{bound[0], t, log}
}

func echo(request *threads.Request) {
	request.Respond(&wire.Frame{Pieces: []wire.Piece{{Bytes: sized(request.Body)}}})
}

func sized(content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
}

// request is a Produce of version 0 from the client "me", with any body.
func request(body string) []byte {
	return sized([]byte("\x00\x00\x00\x00\x00\x00\x00\x01\x00\x02me" + body))
}

func (s *server) logged(kind string) (messages []string) {
	for _, entry := range s.log.After(0) {
		if entry.Kind == kind {
			messages = append(messages, entry.Message)
		}
	}
	return messages
}

func (s *server) waitFor(condition func() bool) {
	s.t.Helper()
	require.Eventually(s.t, condition, patience, time.Millisecond)
}

type client struct {
	*net.TCPConn
	t testing.TB
}

func (s *server) dial() client {
	conn, err := net.Dial("tcp", s.Address())
	require.NoError(s.t, err)
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(patience)))
	s.t.Cleanup(func() { _ = conn.Close() })
	return client{conn.(*net.TCPConn), s.t}
}

func (c client) send(bytes []byte) client {
	_, err := c.Write(bytes)
	require.NoError(c.t, err)
	return c
}

func (c client) receive() string {
	var size uint32
	require.NoError(c.t, binary.Read(c, binary.BigEndian, &size))
	content := make([]byte, size)
	_, err := io.ReadFull(c, content)
	require.NoError(c.t, err)
	return string(content)
}

func (c client) requireServed() client {
	c.t.Helper()
	require.Equal(c.t, "hello", c.send(request("hello")).receive())
	return c
}

// requireClosed returns how many bytes came before the end.
func (c client) requireClosed() int64 {
	c.t.Helper()
	count, err := io.Copy(io.Discard, c)
	require.True(c.t, err == nil || hungUp(err), "the connection stayed open: %v", err)
	return count
}

func BenchmarkRoundTrip(b *testing.B) {
	for name, size := range map[string]int{"100B": 100, "1MB": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			conn := serve(b, testSettings(), func(request *threads.Request) {
				request.Body = nil
				echo(request)
			}, nil).dial()
			frame := request(string(make([]byte, size)))
			b.SetBytes(int64(size))
			for b.Loop() {
				conn.send(frame).receive()
			}
		})
	}
}
