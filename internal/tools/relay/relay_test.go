package relay

import (
	"bufio"
	"io"
	"log"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBytesCrossUnchangedAndOnlyTheirTextIsPrinted(t *testing.T) {
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener
	}
	front, back := listen(), listen()
	printed, out := io.Pipe()
	go func() { _ = serve(front, back.Addr().String(), log.New(out, "", 0)) }()
	lines := bufio.NewScanner(printed)
	require.True(t, lines.Scan())

	const sent = "\x00bob\x00secret\x1b[\xff"
	client, err := net.Dial("tcp", front.Addr().String())
	require.NoError(t, err)
	_, err = io.WriteString(client, sent)
	require.NoError(t, err)
	require.NoError(t, client.Close())
	require.True(t, lines.Scan())
	require.Equal(t, "client   14 bytes: bob secret", lines.Text())

	broker, err := back.Accept()
	require.NoError(t, err)
	defer broker.Close()
	received, err := io.ReadAll(broker)
	require.NoError(t, err)
	require.Equal(t, sent, string(received))
}

func TestItTakesOnlyTwoDifferentPorts(t *testing.T) {
	for _, args := range [][]string{{"9093", "localhost:9092"}, {"9092", "09092"}, {"0", "9092"}} {
		require.ErrorContains(t, Command().RunE(nil, args), "two different port numbers")
	}
}
