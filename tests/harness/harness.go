// Package harness connects tests to brokers that run as real processes.
//
// With BROKER=kafka the same tests run on Apache Kafka, found in KAFKA_HOME or
// where `make kafka` puts it.
//
// A test file that needs more than Go, such as Java or kcat, starts with
// "//go:build external". Such a test fails, never skips, if its program is missing.
package harness

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
)

// Patience is how long a test waits for anything. Only a failing test uses it up.
const Patience = 90 * time.Second

// PatienceMillis is Patience for the timeout field of a request.
const PatienceMillis = int32(Patience / time.Millisecond)

var (
	// scratch holds the binary, and the clusters that a package's tests share.
	scratch string
	// atExit stops what those tests share.
	atExit   []func()
	atExitMu sync.Mutex
)

// Main is the whole of a package's TestMain.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "glass-tests-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if !OnKafka() {
		// These tests mostly wait for timeouts, so more of them than cores can run at once.
		_ = flag.Set("test.parallel", "6") // go test defines it, and its -parallel still wins
	}
	code := m.Run()
	for _, stop := range atExit {
		stop()
	}
	if code == 0 {
		_ = os.RemoveAll(scratch)
	} else {
		fmt.Println("The nodes' logs and data are kept in", scratch)
	}
	os.Exit(code)
}

func onExit(stop func()) {
	atExitMu.Lock()
	defer atExitMu.Unlock()
	atExit = append(atExit, stop)
}

// Scratch returns a folder that lasts as long as the package's tests.
func Scratch() string { return scratch }

// OnKafka reports whether the brokers are Apache Kafka.
func OnKafka() bool { return os.Getenv("BROKER") == "kafka" }

// GlassOnly skips, on Apache Kafka, a test of a deliberate difference from it.
func GlassOnly(t testing.TB, difference string) {
	t.Helper()
	if OnKafka() {
		t.Skip("not on Apache Kafka: " + difference)
	}
}

// Root returns the top folder of the repository.
func Root() string {
	dir, _ := os.Getwd() // go test runs in the package's folder
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Glass returns the path of the binary, which is built on first use.
func Glass(t testing.TB) string {
	t.Helper()
	path, err := buildGlass()
	require.NoError(t, err)
	return path
}

var buildGlass = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "glass")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-w", "-o", path, "./cmd/glass")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building glass: %w\n%s", err, output)
	}
	return path, nil
})

// KafkaHome returns the folder of Apache Kafka.
func KafkaHome(t testing.TB) string {
	t.Helper()
	home := cmp.Or(os.Getenv("KAFKA_HOME"), filepath.Join(Root(), ".kafka"))
	require.FileExists(t, filepath.Join(home, "bin", "kafka-topics.sh"), "run `make kafka`, or set KAFKA_HOME")
	return home
}

// Context ends with the test, or when patience runs out.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Wait calls check, on the test's own goroutine, until it returns nil.
func Wait(t testing.TB, check func() error) {
	t.Helper()
	require.NoError(t, cluster.Wait(Context(t), check))
}

// WaitFor calls get until it returns want.
func WaitFor[T any](t testing.TB, what string, want T, get func() T) {
	t.Helper()
	Wait(t, func() error {
		if got := get(); !assert.ObjectsAreEqual(want, got) {
			return fmt.Errorf("%s is %v, not %v", what, got, want)
		}
		return nil
	})
}
