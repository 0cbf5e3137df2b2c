package quotas

import "time"

// burst is how much a client that has been quiet may move without a pause.
func (q quota) burst() float64 {
	return float64(q.bytesPerSecond) * float64(max(1, q.windows-1)) * q.window.Seconds()
}

// takeBack undoes the last add.
func (r *byteRate) takeBack(bytes int) { r.windows[len(r.windows)-1].bytes -= bytes }

// longestPause keeps a pause within the 32 bits of milliseconds that a response has.
const longestPause = 24 * 24 * time.Hour

func secondsToPause(seconds float64) time.Duration {
	return time.Duration(min(max(0, seconds), longestPause.Seconds()) * float64(time.Second))
}
