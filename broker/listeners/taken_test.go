package listeners

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

// The kernel would allow the first bind on every system, and the second on macOS.
func TestAPortThatAnswersIsTaken(t *testing.T) {
	for theirs, ours := range map[string]string{"[::1]:0": "localhost", "127.0.0.1:0": ""} {
		t.Run(theirs, func(t *testing.T) {
			server, err := net.Listen("tcp", theirs)
			if err != nil {
				t.Skip("this machine lacks the address: ", err)
			}
			defer server.Close()
			port := int32(server.Addr().(*net.TCPAddr).Port)
			_, err = Bind([]metadata.Endpoint{{Listener: "PLAINTEXT", Host: ours, Port: port}})
			require.ErrorContains(t, err, "address already in use")
			assert.ErrorContains(t, err, "is taken, perhaps by another broker")
		})
	}
}
