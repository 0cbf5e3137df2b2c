package doctor

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestEachFailedStepIsNamedWithItsAdvice(t *testing.T) {
	web, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer web.Close()
	go func() {
		for conn, err := web.Accept(); err == nil; conn, err = web.Accept() {
			_, _ = conn.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
			_ = conn.Close()
		}
	}()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())

	for _, example := range []struct{ address, timeout, want string }{
		{"localhost", "60000", `FAIL  resolve .*\n +Write it as localhost:9092`},
		{"localhost:99999", "60000", `FAIL  resolve`},
		{" PLAINTEXT://" + closed.Addr().String() + ", ", "60000", `FAIL  connect .*\n +Nothing listens there`},
		{web.Addr().String(), "60000", `FAIL  metadata .*does not speak Kafka.*\n +Check the port`},
		{silent.Addr().String(), "50", `FAIL .*\n +No answer came`},
	} {
		var out strings.Builder
		command := Command()
		command.SetOut(&out)
		command.SetErr(&out)
		command.SetArgs([]string{"--bootstrap-server", example.address, "--timeout-ms", example.timeout})
		require.Error(t, command.Execute())
		require.Regexp(t, example.want, out.String())
	}
}

func TestLoopbackAndPrivateAddressesAreExplained(t *testing.T) {
	advice := func(host string, local bool) string {
		return advertisedAdvice(kmsg.MetadataResponseBroker{NodeID: 1, Host: host}, "kafka.example:9092", local)
	}
	require.Contains(t, advice("localhost", false), "its own machine")
	require.NotContains(t, advice("127.0.0.1", true), "its own machine")
	require.Contains(t, advice("172.31.0.5", false), "private address")
	require.Contains(t, advice("kafka", false), "Set advertised.listeners on broker 1")
}
