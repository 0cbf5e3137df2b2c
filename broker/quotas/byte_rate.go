package quotas

import (
	"slices"
	"time"
)

// byteRate is what one client has sent or fetched lately, in a few windows. The
// oldest is dropped whole, so the memory slides without a list of requests.
type byteRate struct {
	windows []rateWindow // oldest first
}

type rateWindow struct {
	opened time.Time
	bytes  int
}

// quota is a limit, and how a rate is measured against it.
type quota struct {
	bytesPerSecond int64
	windows        int
	window         time.Duration
	owner          owner // whose rate it limits
}

// forget drops the windows that have slid out, and returns the bytes in the rest.
func (r *byteRate) forget(q quota, now time.Time) (total int) {
	memory := time.Duration(q.windows) * q.window
	r.windows = slices.DeleteFunc(r.windows, func(w rateWindow) bool { return now.Sub(w.opened) >= memory })
	for _, w := range r.windows {
		total += w.bytes
	}
	return total
}

// add counts some bytes, and returns how long the client must now be silent for
// its rate to come down to the quota: the time that its bytes should have taken,
// less the time that they took.
//
// A short history counts as a full one, or a client's first request would have
// an endless rate. That is why a quota lets a burst through before it bites.
//
// In Kafka: Rate.windowSize and QuotaUtils.throttleTime. Lab 6.
func (r *byteRate) add(q quota, now time.Time, bytes int) (pause time.Duration) {
	total := r.forget(q, now) + bytes
	if len(r.windows) == 0 || now.Sub(r.windows[len(r.windows)-1].opened) >= q.window {
		r.windows = append(r.windows, rateWindow{opened: now})
	}
	r.windows[len(r.windows)-1].bytes += bytes

	took := now.Sub(r.windows[0].opened)
	took = max(took, time.Duration(q.windows-1)*q.window+took%q.window)
	shouldTake := float64(total) / float64(q.bytesPerSecond)
	return secondsToPause(shouldTake - took.Seconds())
}
