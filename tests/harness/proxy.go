package harness

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/proxy"
)

// Proxy is proxy.Listen for the rest of the test.
func Proxy(t testing.TB, serve func(caller net.Conn)) *proxy.Proxy {
	t.Helper()
	p, err := proxy.Listen(serve)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}
