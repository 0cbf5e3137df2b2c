package threads

import "time"

// macOS offers a thread's name, id and CPU time only through C, so a dump taken
// there leaves them out.

func nameThisThread(string) (nativeID int) { return 0 }

func cpuTime(int) time.Duration { return 0 }
