package listeners

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"glassbroker/broker/budget"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

func openDescriptors(t *testing.T) int {
	folder, err := os.Open("/dev/fd")
	require.NoError(t, err)
	defer folder.Close()
	open, err := folder.Readdirnames(0) // ReadDir fails at a kqueue on macOS
	require.NoError(t, err)
	return len(open)
}

func TestBadInputClosesOnlyItsOwnConnectionAndIsExplainedOnce(t *testing.T) {
	for cause, input := range map[string]string{
		"spoke HTTP":                 "GET / HTTP/1.1\r\n\r\n",
		"TLS handshake":              "\x16\x03\x01\x02\x00\x01",
		"no controller listener":     wire.RaftMagic,
		"request of -1 bytes":        "\xff\xff\xff\xff",
		"request of 104857601 bytes": "\x06\x40\x00\x01",
		"ends before its last field": "\x00\x00\x00\x00",
		"no Kafka API has the key":   "\x00\x00\x00\x0a\x7f\x00\x00\x00\x00\x00\x00\x01\x00\x00",
		"the handler's reason":       string(request("refuse me")),
	} {
		t.Run(cause, func(t *testing.T) {
			cfg := testSettings()
			cfg.NetworkThreads = 1
			s := serve(t, cfg, func(request *threads.Request) {
				if string(request.Body) == "refuse me" {
					request.Disconnect(errors.New(cause))
					return
				}
				echo(request)
			}, nil)
			neighbour := s.dial().requireServed()
			for range 3 {
				require.Zero(t, s.dial().send([]byte(input)).requireClosed())
			}
			neighbour.requireServed()
			require.Len(t, s.logged("connection-closed"), 1)
			require.Contains(t, s.logged("connection-closed")[0], cause)
		})
	}
}

func TestMemoryFollowsTheBytesThatArrivedAndHasALimit(t *testing.T) {
	cfg := testSettings()
	cfg.QueuedMaxRequestBytes = (budget.Growth - 1) * budget.FreeBytes
	s := serve(t, cfg, echo, nil)
	claim := []byte("\x01\x00\x00\x00") // 16 MiB
	hog := s.dial().send(slices.Concat(claim, make([]byte, budget.FreeBytes+1)))
	s.waitFor(func() bool { return s.memory.Used() == cfg.QueuedMaxRequestBytes })

	large := strings.Repeat("x", budget.FreeBytes)
	s.dial().send(request(large)).requireClosed()
	require.Contains(t, s.logged("connection-closed")[0], "queued.max.request.bytes")
	s.dial().requireServed()

	require.NoError(t, hog.Close())
	s.waitFor(func() bool { return s.memory.Used() == 0 })
	require.Len(t, s.dial().send(request(large)).receive(), len(large))
}

func TestAHalfSentRequestIsGivenUpLongBeforeAnIdleConnection(t *testing.T) {
	cfg := testSettings()
	cfg.NetworkThreads, cfg.ConnectionsMaxIdle = 1, 10*time.Minute
	s := serve(t, cfg, echo, nil)
	idle := s.dial().requireServed()
	stalled := s.dial().send(request(strings.Repeat("x", 2*budget.FreeBytes))[:budget.FreeBytes+4])
	s.waitFor(func() bool { return s.memory.Used() > 0 })

	thread := s.network[0]
	thread.post(func() { // let a minute pass
		for _, c := range thread.connections {
			c.lastActive = c.lastActive.Add(-time.Minute)
		}
		thread.nextSweep = time.Time{}
	})
	stalled.requireClosed()
	idle.requireServed()
	require.Zero(t, s.memory.Used())
}

func TestConnectionsPastTheLimitAreClosedAtOnce(t *testing.T) {
	cfg := testSettings()
	cfg.MaxConnections = 2
	s := serve(t, cfg, echo, nil)
	first, second := s.dial().requireServed(), s.dial().requireServed()
	s.dial().requireClosed()
	require.Contains(t, s.logged("connection-refused")[0], "max.connections")
	second.requireServed()

	require.NoError(t, first.Close())
	s.waitFor(func() bool { return len(s.Sockets()) == 2 })
	s.dial().requireServed()
}

func TestRunningOutOfDescriptorsIsSurvived(t *testing.T) {
	s := serve(t, testSettings(), echo, nil)
	old := s.dial().requireServed()
	var original unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &original))
	setLimit := func(limit uint64) {
		require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: original.Max}))
	}
	defer setLimit(original.Cur)

	waiting, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	require.NoError(t, err)
	defer os.NewFile(uintptr(waiting), "client").Close()
	setLimit(3)
	require.NoError(t, unix.Connect(waiting, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: int(s.Port)}))
	s.waitFor(func() bool { return len(s.logged("accept-failed")) == 1 })
	old.requireServed()

	setLimit(200)
	require.False(t, isOneOfTheLastDescriptors(149))
	require.True(t, isOneOfTheLastDescriptors(150))
	setLimit(original.Cur)
	s.dial().requireServed()
}

// segment is a sparse file, larger than any socket's buffers, that starts with text.
type segment struct {
	file      *os.File
	truncated atomic.Bool
	released  atomic.Int32
}

const segmentSize = 64 << 20

func newSegment(t *testing.T) *segment {
	file, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	_, err = file.WriteString("0123456789")
	require.NoError(t, errors.Join(err, file.Truncate(segmentSize)))
	return &segment{file: file}
}

// handle answers "fetch" with parts of the segment, and echoes anything else.
func (s *segment) handle(request *threads.Request) {
	if string(request.Body) != "fetch" {
		echo(request)
		return
	}
	region := func(position, length int64) *wire.Region {
		return &wire.Region{File: s.file, Position: position, Length: length, Truncated: s.truncated.Load, Release: func() { s.released.Add(1) }}
	}
	request.Respond(&wire.Frame{Pieces: []wire.Piece{
		{Bytes: []byte("a"), Region: region(2, 3)}, {Bytes: []byte("b"), Region: region(0, segmentSize)}, {Bytes: []byte("c")},
	}})
}

func TestARegionIsReleasedHoweverItsSendEnds(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *server, *segment, client){
		"the client reads it all": func(t *testing.T, _ *server, _ *segment, conn client) {
			_, err := io.CopyN(io.Discard, conn, segmentSize-3)
			require.NoError(t, err)
			require.NoError(t, conn.CloseWrite())
			rest, err := io.ReadAll(conn)
			require.NoError(t, err)
			require.Equal(t, "c", string(rest))
		},
		"the client vanishes": func(t *testing.T, _ *server, _ *segment, conn client) { require.NoError(t, conn.Close()) },
		"the listener closes": func(_ *testing.T, s *server, _ *segment, _ client) { s.Close() },
		"the log is truncated": func(t *testing.T, _ *server, segment *segment, conn client) {
			segment.truncated.Store(true)
			require.Less(t, conn.requireClosed(), int64(segmentSize-3))
		},
		"the file shrinks": func(t *testing.T, _ *server, segment *segment, conn client) {
			require.NoError(t, segment.file.Truncate(0))
			require.Less(t, conn.requireClosed(), int64(segmentSize-3))
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, segment := testSettings(), newSegment(t)
			cfg.NetworkThreads = 1
			s := serve(t, cfg, segment.handle, nil)
			conn := s.dial().send(request("fetch"))
			start := make([]byte, 8)
			_, err := io.ReadFull(conn, start)
			require.NoError(t, err)
			require.Equal(t, "a234b012", string(start))

			s.dial().requireServed() // on the same thread, while the first does not read
			require.Zero(t, segment.released.Load())
			end(t, s, segment, conn)
			s.waitFor(func() bool { return segment.released.Load() == 2 })
		})
	}
}

func TestAnAnswerAfterTheCloseIsReleasedAndNothingLeaks(t *testing.T) {
	segment, parked := newSegment(t), make(chan *threads.Request, 1)
	before := openDescriptors(t)
	t.Run("serve", func(t *testing.T) {
		s := serve(t, testSettings(), func(request *threads.Request) { parked <- request }, nil)
		conn := s.dial().send(request("fetch"))
		late := <-parked
		s.Close()
		conn.requireClosed()
		segment.handle(late)
	})
	require.EqualValues(t, 2, segment.released.Load())
	require.LessOrEqual(t, openDescriptors(t), before)
}

// FuzzStream checks that however TCP cuts the bytes, the same frames come out.
func FuzzStream(f *testing.F) {
	f.Add(slices.Concat(request("one"), request(""), request("three")), uint8(0))
	f.Add([]byte("\x00\x00\x00\x00GET /"), uint8(2))
	f.Add([]byte("\x06\x00\x00\x00only a claim"), uint8(7))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		require.NoError(t, err)
		require.NoError(t, unix.SetNonblock(pair[0], true))
		defer func() { require.NoError(t, errors.Join(unix.Close(pair[0]), unix.Close(pair[1]))) }()

		cfg := testSettings()
		memory := budget.NewPool(cfg.QueuedMaxRequestBytes).Open()
		var in incoming
		var framed []byte
		for piece := range slices.Chunk(stream, int(cut)+1) {
			_, err := unix.Write(pair[1], piece)
			require.NoError(t, err)
			for err == nil {
				var frame []byte
				if frame, err = in.read(pair[0], memory, cfg.SocketRequestMaxBytes); err == nil {
					framed = append(framed, sized(frame)...)
					memory.Release()
				}
			}
			if !errors.Is(err, unix.EAGAIN) {
				require.True(t, strings.HasPrefix(string(stream), string(framed)+string(in.size[:])))
				return
			}
		}
		require.Equal(t, string(stream), string(slices.Concat(framed, in.size[:in.sizeRead], in.buffer[:in.filled])))
		require.LessOrEqual(t, len(in.buffer), max(budget.FreeBytes, budget.Growth*in.filled))
	})
}
