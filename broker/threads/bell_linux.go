package threads

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	futexWait = 128 // FUTEX_WAIT_PRIVATE
	futexWake = 129 // FUTEX_WAKE_PRIVATE
)

// bell is what idle handlers sleep on: a futex, as under Java's LockSupport.park.
//
// Waiting on a channel would be the Go way. But to resume a goroutine that is
// locked to its thread, Go first wakes two other threads, on every request. Here
// the kernel wakes the handler itself.
type bell struct {
	rings atomic.Uint32
}

// ring wakes at most that many sleepers.
func (b *bell) ring(sleepers int) {
	b.rings.Add(1)
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&b.rings)), futexWake, uintptr(sleepers))
}

// sleep waits for a ring, unless there has been one since rings was seen. It may
// also return for no reason.
func (b *bell) sleep(seen uint32) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&b.rings)), futexWait, uintptr(seen), 0, 0, 0)
}
