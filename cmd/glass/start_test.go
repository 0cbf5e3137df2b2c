package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every broker and every tool pays for every package's init. Its allocations
// stand for its time, which a busy machine cannot measure.
func TestNoPackageIsHeavyAtTheStart(t *testing.T) {
	command := exec.Command(os.Args[0], "-test.run=^$")
	command.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := command.CombinedOutput()
	require.NoError(t, err)
	sizes := map[string]int{}
	for line := range strings.Lines(string(trace)) {
		var name, word string
		var size int
		if _, err := fmt.Sscanf(line, "init %s %s ms, %s ms clock, %d bytes", &name, &word, &word, &size); err == nil {
			sizes[name] = size
			assert.Less(t, size, 512<<10, "bytes allocated by the init of %s", name)
		}
	}
	require.NotEmpty(t, sizes)
	assert.Less(t, sizes["glassbroker/internal/book"], 1024)
}

func TestTheTableOfCommandsIsLight(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	newRoot()
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(512<<10), "bytes allocated")
}
