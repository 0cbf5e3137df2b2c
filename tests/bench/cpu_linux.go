package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime reads the clock that clock_getcpuclockid(3) would name. Linux's ps
// counts only whole seconds.
func cpuTime(pid int) (time.Duration, error) {
	var spent unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|2), &spent)
	return time.Duration(spent.Nano()), err
}
