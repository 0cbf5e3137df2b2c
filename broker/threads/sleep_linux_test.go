package threads

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// SleepIn leans on Go's runtime, so this is the test to watch when Go changes.
// A collection needs every goroutine to stop, and moves the stacks that it shrinks.
func TestASleeperHoldsUpNoCollectionAndKeepsItsMemory(t *testing.T) {
	var pipe [2]int
	require.NoError(t, unix.Pipe(pipe[:]))
	defer unix.Close(pipe[0]) //nolint:errcheck // only read from
	defer unix.Close(pipe[1]) //nolint:errcheck // all of it has been read

	var readAtDepth func(depth int) string
	readAtDepth = func(depth int) string {
		if depth > 0 {
			return readAtDepth(depth - 1)
		}
		var buffer [8]byte
		count := SleepIn(unix.SYS_READ, uintptr(pipe[0]), uintptr(unsafe.Pointer(&buffer)), uintptr(len(buffer)), 0)
		return string(buffer[:max(count, 0)])
	}
	for depth := range 200 { // so that the stack runs out at each point of the call
		read := make(chan string)
		go func() { read <- readAtDepth(depth) }()
		runtime.GC()
		_, err := unix.Write(pipe[1], []byte("awake"))
		require.NoError(t, err)
		require.Equal(t, "awake", <-read)
	}
}

func TestASleepThatFailsGivesMinusOne(t *testing.T) {
	assert.Equal(t, -1, SleepIn(unix.SYS_READ, ^uintptr(0), 0, 0, 0))
}
