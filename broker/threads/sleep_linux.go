package threads

import (
	"syscall"
	_ "unsafe" // for go:linkname
)

// SleepIn makes a system call that is meant to sleep, and tells Go so beforehand.
//
// Go bets that any system call will be short, and keeps the caller's turn on a
// CPU open. A monitor thread takes it back when the bet is lost, and then checks
// every 20 µs for a while. Threads that sleep between requests lose the bet all
// day, which would cost about a tenth of the broker's CPU time.
//
// Between the first line and the last, Go believes this thread to be in the
// kernel. The directives keep the compiler from adding any code of its own there,
// and keep in place whatever the arguments point to. Lab 17.
//
//go:nosplit
//go:norace
//go:uintptrescapes
func SleepIn(call, first, second, third, fourth uintptr) (result int) {
	entersyscallblock()
	returned, _, _ := syscall.RawSyscall6(call, first, second, third, fourth, 0, 0)
	exitsyscall()
	return int(returned) // -1 for an error
}

// Go's runtime does not export these two, but has promised to keep them as they
// are (go.dev/issue/67401).

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
