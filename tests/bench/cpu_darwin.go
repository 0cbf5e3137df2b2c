package main

import "time"

func cpuTime(pid int) (time.Duration, error) {
	var minutes, seconds float64
	err := ps(pid, "time", "%f:%f", &minutes, &seconds)
	return time.Duration((60*minutes + seconds) * float64(time.Second)), err
}
