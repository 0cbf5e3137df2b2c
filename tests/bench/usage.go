package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// usage is the CPU time that a cluster's processes have had, in user space and in
// the kernel, and their resident memory.
type usage struct {
	cpu       time.Duration
	megabytes float64
	clientCPU time.Duration // this process's own
}

// clientShare is how much of the CPU time between two readings went to the client, in percent.
func clientShare(from, to usage) float64 {
	client := to.clientCPU - from.clientCPU
	return 100 * float64(client) / float64(client+to.cpu-from.cpu)
}

func (c *contender) usage() (total usage, err error) {
	for _, node := range c.cluster.Nodes() {
		var kibibytes float64
		if err := ps(node.PID(), "rss", "%f", &kibibytes); err != nil {
			return total, err
		}
		cpu, err := cpuTime(node.PID())
		if err != nil {
			return total, err
		}
		total.cpu, total.megabytes = total.cpu+cpu, total.megabytes+kibibytes*1024/1e6
	}
	total.clientCPU, err = cpuTime(os.Getpid())
	return total, err
}

func ps(pid int, column, format string, into ...any) error {
	output, err := exec.Command("ps", "-o", column+"=", "-p", strconv.Itoa(pid)).Output()
	if err == nil {
		_, err = fmt.Sscanf(string(output), format, into...)
	}
	if err != nil {
		return fmt.Errorf("asking ps for the %s of process %d: %w", column, pid, err)
	}
	return nil
}
