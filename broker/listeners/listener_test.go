package listeners

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/budget"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

func TestConnectionsAreDealtInTurn(t *testing.T) {
	s := serve(t, testSettings(), echo, nil)
	for range 6 {
		s.dial().requireServed()
	}
	perThread := map[string]int{}
	for _, socket := range s.Sockets()[1:] {
		require.Equal(t, "me", socket.ClientID)
		perThread[strings.TrimPrefix(socket.Thread, "data-plane-kafka-network-thread-1-PLAINTEXT-PLAINTEXT-")]++
	}
	require.Equal(t, map[string]int{"0": 2, "1": 2, "2": 2}, perThread)
	require.Equal(t, fmt.Sprint("data-plane-kafka-socket-acceptor-PLAINTEXT-PLAINTEXT-", s.Port), s.Sockets()[0].Thread)
}

func TestNetworkThreadsAreNumberedAcrossListenersAsInKafka(t *testing.T) {
	cfg := testSettings()
	cfg.Listeners = []metadata.Endpoint{{Listener: "A"}, {Listener: "CONTROLLER"}, {Listener: "B"}}
	cfg.ControllerListeners = []string{"CONTROLLER"}
	for i, want := range []int{0, 0, 3} {
		require.Equal(t, want, (&Listener{Endpoint: cfg.Listeners[i], cfg: cfg}).firstThreadNumber())
	}
}

func TestAConnectionHasOneRequestAtATimeAndItsAnswersComeInOrder(t *testing.T) {
	var inFlight, overlaps atomic.Int32
	s := serve(t, testSettings(), func(request *threads.Request) {
		overlaps.Add(inFlight.Add(1) - 1)
		go func() { // as a purgatory would
			inFlight.Add(-1)
			if string(request.Body) == "acks=0" {
				request.Respond(nil)
			} else {
				echo(request)
			}
		}()
	}, nil)
	var all []byte
	for i := range 200 {
		all = slices.Concat(all, request(fmt.Sprint(i)), request("acks=0"))
	}
	conn := s.dial().send(all)
	require.NoError(t, conn.CloseWrite(), "what was sent before a goodbye still counts")
	for i := range 200 {
		require.Equal(t, fmt.Sprint(i), conn.receive())
	}
	require.Zero(t, conn.requireClosed())
	require.Zero(t, overlaps.Load())
	require.Empty(t, s.logged("connection-closed"))
}

func TestRequestsOfEverySizeArriveWhole(t *testing.T) {
	s := serve(t, testSettings(), echo, nil)
	conn := s.dial()
	const header = 12
	for _, size := range []int{header, 100, budget.FreeBytes - 1, budget.FreeBytes, budget.FreeBytes + 1, budget.Growth * budget.FreeBytes, 2 << 20, 5 << 20, 100} {
		body := strings.Repeat(fmt.Sprint(size, " "), size/2)[:size-header]
		require.True(t, body == conn.send(request(body)).receive(), "size %d", size)
	}
	require.Zero(t, s.memory.Used())
}

func TestOnlyAProduceGivesItsMemoryBack(t *testing.T) {
	kept := make(chan []byte, 1)
	conn := serve(t, testSettings(), func(request *threads.Request) {
		if request.Key != kmsg.Produce.Int16() {
			kept <- request.Body
		}
		echo(request)
	}, nil).dial()
	join := request("mine!")
	join[5] = 11
	conn.send(join).receive()
	for range 100 {
		conn.requireServed()
	}
	require.Equal(t, "mine!", string(<-kept))
}

func TestAThrottledConnectionIsNotRead(t *testing.T) {
	var handled atomic.Int32
	s := serve(t, testSettings(), func(request *threads.Request) {
		handled.Add(1)
		pause, _ := time.ParseDuration(string(request.Body))
		request.Throttle = pause
		echo(request)
	}, nil)
	conn := s.dial().send(slices.Concat(request("1ms"), request("1h"), request("too early")))
	require.Equal(t, "1ms", conn.receive())
	require.Equal(t, "1h", conn.receive())
	for range 3 { // one of these shares its network thread
		s.dial().requireServed()
	}
	require.EqualValues(t, 5, handled.Load())
}

func TestASilentConnectionIsClosed(t *testing.T) {
	cfg := testSettings()
	cfg.ConnectionsMaxIdle = 20 * time.Millisecond
	s := serve(t, cfg, echo, nil)
	s.dial().requireClosed()
	require.Len(t, s.logged("connection-idle"), 1)
}

func TestARaftConnectionIsHandedOverWithItsBytes(t *testing.T) {
	s := serve(t, testSettings(), echo, func(conn net.Conn) {
		defer conn.Close()
		_, _ = io.Copy(conn, conn)
	})
	voter := s.dial().send([]byte(wire.RaftMagic + string(sized([]byte("vote")))))
	require.Equal(t, "vote", voter.receive())
	require.Equal(t, "append", voter.send(sized([]byte("append"))).receive())
	require.Len(t, s.Sockets(), 1)
}

func TestIPv6(t *testing.T) {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	require.NoError(t, probe.Close())
	cfg := testSettings()
	cfg.Listeners[0].Host = "::1"
	conn := serve(t, cfg, func(request *threads.Request) {
		request.Body = []byte(request.Client.String())
		echo(request)
	}, nil).dial()
	require.Equal(t, conn.LocalAddr().String(), conn.send(request("")).receive())
}

func TestBindIsAllOrNothingAndNamesTheCause(t *testing.T) {
	// It accepts nothing, or the connection that finds it answering would be one more descriptor here.
	holder, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer holder.Close()
	taken := metadata.Endpoint{Listener: "TAKEN", Host: "127.0.0.1", Port: int32(holder.Addr().(*net.TCPAddr).Port)}
	before := openDescriptors(t)
	_, err = Bind([]metadata.Endpoint{{Listener: "FREE", Host: "127.0.0.1"}, taken})
	require.ErrorContains(t, err, fmt.Sprintf("address already in use. Port %d is taken", taken.Port))
	require.LessOrEqual(t, openDescriptors(t), before)

	// No machine has this address, which is kept for documentation.
	_, err = Bind([]metadata.Endpoint{{Listener: "OUTSIDE", Host: "203.0.113.7", Port: 9092}})
	require.ErrorContains(t, err, "listeners=OUTSIDE://0.0.0.0:9092 and advertised.listeners=OUTSIDE://203.0.113.7:9092")
}
