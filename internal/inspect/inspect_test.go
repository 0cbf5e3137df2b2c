package inspect

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"glassbroker/broker/events"
)

func start(t *testing.T) (*Server, Process) {
	log := events.NewHandler(io.Discard)
	slog.SetDefault(slog.New(log))
	server := Start(log)
	t.Cleanup(server.Close)
	return server, Process(os.Getpid())
}

func TestOnlyItsUserCanReachTheSocketAndItIsRemoved(t *testing.T) {
	var folder string
	t.Run("running", func(t *testing.T) {
		server, _ := start(t)
		folder = server.folder
		info, err := os.Stat(folder)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	})
	require.NoDirExists(t, folder)
}

func TestEventsComeAfterASequenceNumber(t *testing.T) {
	_, self := start(t)
	for _, word := range []string{"first", "second"} {
		events.Server.Info("said", "It said {word}.", "word", word).Log()
	}
	entries, err := self.Events(t.Context(), 1)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.Equal(t, "It said second.", entries[0].Message)
}

func TestSocketsOfNoListenerAreListedToo(t *testing.T) {
	_, self := start(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()

	sockets, err := self.Sockets(t.Context())
	require.NoError(t, err)
	states := map[string]string{}
	for _, socket := range sockets {
		states[socket.Local.String()] = socket.State
	}
	require.Equal(t, map[string]string{listener.Addr().String(): "LISTEN", conn.LocalAddr().String(): "ESTABLISHED"}, states)
}

func TestSocketsThatCannotBeListedAreAnErrorAndNotAnEmptyList(t *testing.T) {
	var original unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &original))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: original.Max}))
	answer := httptest.NewRecorder()
	new(Server).serveSockets(answer, nil)
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &original))

	require.Equal(t, http.StatusInternalServerError, answer.Code)
	require.Contains(t, answer.Body.String(), "too many open files")
}

func TestAFolderWithAnotherProcessesNameIsNotBelievedAndALeftoverIsRemoved(t *testing.T) {
	other := exec.Command("sleep", "600")
	require.NoError(t, other.Start())
	defer other.Process.Kill() //nolint:errcheck // only needed when the test fails early
	process := Process(other.Process.Pid)
	folder, err := os.MkdirTemp(parent, fmt.Sprintf("%s%d-", prefix, process)) //nolint:usetesting // the place matters
	require.NoError(t, err)
	impostor, err := net.Listen("unix", filepath.Join(folder, socketName))
	require.NoError(t, err)
	defer impostor.Close()

	_, err = process.Threads(t.Context())
	require.ErrorContains(t, err, "is not a Glassbroker")
	removeLeftovers()
	require.DirExists(t, folder)

	require.NoError(t, other.Process.Kill())
	require.Error(t, other.Wait())
	_, err = process.Profile(t.Context(), time.Second)
	require.ErrorContains(t, err, "there is no process")
	removeLeftovers()
	require.NoDirExists(t, folder)
}

func TestOnlyOnePositivePIDIsAccepted(t *testing.T) {
	for _, arguments := range [][]string{nil, {"0"}, {"-1"}, {"kafka"}, {"1", "2"}, {"4294967297"}} {
		_, err := ParseProcess(arguments)
		require.ErrorContains(t, err, "expected the PID", arguments)
	}
}
