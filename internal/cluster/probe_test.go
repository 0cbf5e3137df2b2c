package cluster

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProbeDoesNotTakeAWebServersWordsForASize(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	go func() {
		if conn, err := server.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	assert.ErrorContains(t, Probe{}.CheckBroker(t.Context(), server.Addr().String(), 1), "a response of 1213486160 bytes")
}
