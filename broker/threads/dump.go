package threads

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Snapshot is one thread at one moment.
type Snapshot struct {
	Name      string        `json:"name"`
	Goroutine int           `json:"goroutine"`
	NativeID  int           `json:"nid,omitempty"` // 0 where the platform does not say
	CPU       time.Duration `json:"cpu,omitempty"` // likewise
	Elapsed   time.Duration `json:"elapsed"`
	Status    string        `json:"status"` // in Go's words, such as "syscall" or "select"
	Stack     []string      `json:"stack"`  // innermost call first
}

// Dump is every named thread of the process, oldest first.
type Dump []Snapshot

// TakeDump stops the world for a moment, to see what each thread is doing.
//
// In Kafka: the JVM does this, when jstack or SIGQUIT asks. Lab 4.
func TakeDump() Dump {
	stacks := allStacks()
	var dump Dump
	now := time.Now()
	for key := range running.Range {
		thread := key.(*Thread)
		if snapshot, found := stacks[thread.goroutine]; found {
			snapshot.Name, snapshot.Elapsed = thread.name, now.Sub(thread.started)
			snapshot.NativeID, snapshot.CPU = thread.nativeID, cpuTime(thread.nativeID)
			dump = append(dump, snapshot)
		}
	}
	slices.SortFunc(dump, func(a, b Snapshot) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	return dump
}

// String lays the dump out as jstack does, so that the same greps work on it.
func (d Dump) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\nFull thread dump Glassbroker (%s %s/%s):\n\n",
		time.Now().Format(time.DateTime), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	for _, thread := range d {
		fmt.Fprintf(&text, "%q #%d", thread.Name, thread.Goroutine)
		if thread.CPU > 0 {
			fmt.Fprintf(&text, " cpu=%.2fms", thread.CPU.Seconds()*1000)
		}
		fmt.Fprintf(&text, " elapsed=%.2fs", thread.Elapsed.Seconds())
		if thread.NativeID > 0 {
			fmt.Fprintf(&text, " nid=%#x", thread.NativeID)
		}
		fmt.Fprintf(&text, " %s\n   java.lang.Thread.State: %s\n", thread.Status, thread.State())
		for _, call := range thread.Stack {
			fmt.Fprintf(&text, "\tat %s\n", call)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// State is the thread's status in Java's words. As in Java, a thread that waits
// for a socket or a disk is RUNNABLE, though the kernel has put it to sleep.
func (s Snapshot) State() string {
	if slices.ContainsFunc(s.Stack, func(call string) bool { return strings.Contains(call, "(*bell).sleep(") }) {
		return "WAITING (parking)"
	}
	switch s.Status {
	case "running", "runnable", "syscall":
		return "RUNNABLE"
	case "sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock":
		return "BLOCKED"
	case "sleep":
		return "TIMED_WAITING (sleeping)"
	default:
		return "WAITING (parking)"
	}
}

// allStacks parses the only form in which Go gives out other goroutines' stacks:
//
//	goroutine 7 [select, 2 minutes, locked to thread]:
//	main.wait(0xc000012345)
//		/src/main.go:12 +0x1d
func allStacks() map[int]Snapshot {
	var text []byte
	for size := 1 << 16; len(text) == cap(text); size *= 2 {
		text = make([]byte, size)
		text = text[:runtime.Stack(text, true)]
	}
	stacks := map[int]Snapshot{}
	for block := range strings.SplitSeq(string(text), "\n\n") {
		block, _, _ = strings.Cut(block, "\ncreated by ")
		lines := strings.Split(block, "\n")
		snapshot := Snapshot{Goroutine: parseGoroutineID(lines[0])}
		_, status, _ := strings.Cut(lines[0], "[")
		snapshot.Status, _, _ = strings.Cut(strings.TrimSuffix(status, "]:"), ",")
		for i := 2; i < len(lines); i++ {
			if place, isPlace := strings.CutPrefix(lines[i], "\t"); isPlace {
				place, _, _ = strings.Cut(place, " +0x")
				function := lines[i-1][:max(0, strings.LastIndex(lines[i-1], "("))]
				snapshot.Stack = append(snapshot.Stack, function+"("+place[strings.LastIndex(place, "/")+1:]+")")
			}
		}
		stacks[snapshot.Goroutine] = snapshot
	}
	return stacks
}

func goroutineID() int {
	text := make([]byte, 64)
	return parseGoroutineID(string(text[:runtime.Stack(text, false)]))
}

func parseGoroutineID(heading string) (id int) {
	_, _ = fmt.Sscanf(heading, "goroutine %d", &id) // 0, which no goroutine has, if this is no heading
	return id
}
