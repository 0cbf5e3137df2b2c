package threads

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// ownCPU reads a clock that is the kernel's too, but not the file that the dump reads.
func ownCPU() time.Duration {
	var cpu unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &cpu)
	return time.Duration(cpu.Nano())
}

func TestTheDumpAgreesWithTheKernel(t *testing.T) {
	const name = "data-plane-kafka-request-handler-99"
	// Go may hand out a thread that has run other goroutines, so neither starts at 0.
	idleCPU, nativeID := make(chan time.Duration), make(chan int, 1)
	var work time.Duration
	busy := Start(name, func(stop <-chan struct{}) {
		work = <-idleCPU + 60*time.Millisecond
		for ownCPU() < work {
			continue
		}
		nativeID <- unix.Gettid()
		<-stop
	})
	defer busy.Stop()
	idle := Start("idle", func(stop <-chan struct{}) {
		idleCPU <- ownCPU()
		<-stop
	})
	defer idle.Stop()
	wantID := <-nativeID

	var dump Dump
	require.Eventually(t, func() bool {
		dump = TakeDump()
		return len(dump) == 2 && dump[0].Status == "chan receive"
	}, time.Minute, time.Millisecond)
	require.Equal(t, wantID, dump[0].NativeID)
	require.GreaterOrEqual(t, dump[0].CPU, work)
	require.Less(t, dump[1].CPU, work, "each thread has its own figure")
	require.Contains(t, dump[0].Stack[0], "TestTheDumpAgreesWithTheKernel.func1(dump_linux_test.go:")
	require.Regexp(t, fmt.Sprintf(`(?m)^"%s" #\d+ cpu=\d+\.\d\dms elapsed=\d+\.\d\ds nid=%#x chan receive\n   java.lang.Thread.State: WAITING \(parking\)\n\tat `,
		name, wantID), dump.String())

	comm, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/comm", wantID))
	require.NoError(t, err)
	require.Equal(t, "data-plane-kafk\n", string(comm))

	idle.Stop()
	require.False(t, slices.ContainsFunc(TakeDump(), func(s Snapshot) bool { return s.Name == "idle" }))
}
