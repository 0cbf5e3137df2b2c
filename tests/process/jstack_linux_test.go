package process

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// kernelCPU returns each task's user and system time in milliseconds, as top reads them.
func kernelCPU(t *testing.T, pid int) map[int64]float64 {
	tasks, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	require.NoError(t, err)
	times := map[int64]float64{}
	for _, task := range tasks {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/stat", pid, task.Name()))
		if err != nil {
			continue // it has ended since
		}
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		var id, user, system int64
		_, err = fmt.Sscan(task.Name()+" "+fields[11]+" "+fields[12], &id, &user, &system)
		require.NoError(t, err)
		times[id] = float64(10 * (user + system))
	}
	return times
}

func TestEachThreadInTheDumpIsATaskWithTheKernelsCPUTime(t *testing.T) {
	harness.GlassOnly(t, "Apache Kafka's dump comes from the JDK")
	node := harness.Broker(t)
	conn := harness.Dial(t, node.Address)
	dumpLine := regexp.MustCompile(`(?m)^"(.*)" #\d+ cpu=([\d.]+)ms elapsed=[\d.]+s nid=(0x[0-9a-f]+) `)
	const rounding = 20 // the kernel rounds both of its figures down to 10 ms

	// The test goes on until one figure is too large for rounding to explain.
	for largest := 0.0; largest < 4*rounding; {
		for range 2000 {
			conn.Metadata()
		}
		before := kernelCPU(t, node.PID())
		dump := harness.Run(t, "", harness.Glass(t), "jstack", strconv.Itoa(node.PID()))
		after := kernelCPU(t, node.PID())

		threads := dumpLine.FindAllStringSubmatch(dump, -1)
		require.Len(t, threads, strings.Count(dump, "Thread.State:"))
		require.GreaterOrEqual(t, len(threads), 2*(1+3+8))
		for _, thread := range threads {
			cpu, _ := strconv.ParseFloat(thread[2], 64)
			id, _ := strconv.ParseInt(thread[3], 0, 64)
			require.Contains(t, after, id, thread[1])
			require.GreaterOrEqual(t, cpu+0.01, before[id], thread[1])
			require.LessOrEqual(t, cpu, after[id]+rounding, thread[1])
			delete(after, id) // no two threads share a task
			largest = max(largest, cpu)
		}
	}
}
