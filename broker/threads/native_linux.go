package threads

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// nameThisThread tells the kernel the name, of which it keeps 15 bytes, and
// returns the id that top -H shows.
func nameThisThread(name string) (nativeID int) {
	// The dump has the whole name, so a /proc that is read-only loses little.
	_ = os.WriteFile("/proc/thread-self/comm", []byte(name), 0)
	return unix.Gettid()
}

// cpuTime is how long the kernel has had the thread on a CPU, or 0 if unknown.
func cpuTime(nativeID int) (cpu time.Duration) {
	if text, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/schedstat", nativeID)); err == nil {
		_, _ = fmt.Sscan(string(text), &cpu)
	}
	return cpu
}
