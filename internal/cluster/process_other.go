//go:build !linux

package cluster

import "os/exec"

// Only Linux can tie a child's life to its parent's.
func dieWithParent(*exec.Cmd) {}

// On macOS a process is suspended by the time that kill returns.
func checkStopped(int) error { return nil }
