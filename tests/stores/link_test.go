package stores

import (
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// link is a stretch of network on loopback that a test can cut.
type link struct {
	address string

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

// newLink hands each connection to serve, unless the link is cut.
func newLink(t *testing.T, serve func(net.Conn)) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		l.setCut(true)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			l.mu.Lock()
			if l.cut {
				_ = conn.Close()
			} else {
				l.conns = append(l.conns, conn)
				go serve(conn)
			}
			l.mu.Unlock()
		}
	}()
	return l
}

func (l *link) setCut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut = cut; cut {
		for _, conn := range l.conns {
			_ = conn.Close()
		}
		l.conns = nil
	}
}
