package proxy

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var unhindered = Bytes(func() bool { return true })

func listen(t *testing.T, serve func(net.Conn)) *Proxy {
	p, err := Listen(serve)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func echo(t *testing.T) string {
	return listen(t, func(conn net.Conn) { _, _ = io.Copy(conn, conn) }).Address
}

func dial(t *testing.T, p *Proxy) net.Conn {
	conn, err := net.Dial("tcp", p.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

// exchange returns what came back before the connection ended.
func exchange(t *testing.T, conn net.Conn, text string) string {
	_, _ = io.WriteString(conn, text)
	answer, err := io.ReadAll(io.LimitReader(conn, int64(len(text))))
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	return string(answer)
}

func TestACutClosesConnectionsOldAndNewUntilItHeals(t *testing.T) {
	target := echo(t)
	p := listen(t, func(caller net.Conn) { Relay(caller, target, unhindered, unhindered) })
	old := dial(t, p)
	assert.Equal(t, "a", exchange(t, old, "a"))

	p.SetCut(true)
	assert.Empty(t, exchange(t, old, "b"))
	assert.Empty(t, exchange(t, dial(t, p), "c"))

	p.SetCut(false)
	assert.Equal(t, "d", exchange(t, dial(t, p), "d"))
}

func TestBytesArriveOrAreLostWithTheirConnection(t *testing.T) {
	for want, survives := range map[string]bool{"a": true, "": false} {
		target := echo(t)
		responses := Bytes(func() bool { return survives })
		p := listen(t, func(caller net.Conn) { Relay(caller, target, unhindered, responses) })
		assert.Equal(t, want, exchange(t, dial(t, p), "a"))
	}
}

func TestFramesAreJudgedOneByOne(t *testing.T) {
	const keep, lose = "\x00\x00\x00\x04keep", "\x00\x00\x00\x04lose"
	target := echo(t)
	responses := Frames(func(frame []byte) bool { return string(frame) == "keep" })
	p := listen(t, func(caller net.Conn) { Relay(caller, target, unhindered, responses) })
	assert.Equal(t, keep, exchange(t, dial(t, p), keep+lose+keep))
}

func TestWhatWasPeekedAtStillArrives(t *testing.T) {
	target, seen := echo(t), make(chan string, 1)
	p := listen(t, func(caller net.Conn) {
		caller = Peek(caller, func(start io.Reader) {
			text, _ := io.ReadAll(io.LimitReader(start, 2))
			seen <- string(text)
		})
		Relay(caller, target, unhindered, unhindered)
	})
	assert.Equal(t, "hello", exchange(t, dial(t, p), "hello"))
	assert.Equal(t, "he", <-seen)
}
