package glasstest

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"glassbroker/broker/events"
)

// shownLines is how much of the log's end a failed test prints.
const shownLines = 100

// sharedLog is one for the process, so tests that run in parallel see each other's lines.
var sharedLog = sync.OnceValue(func() *events.Handler {
	handler := events.NewHandler(io.Discard)
	events.Divert(handler)
	return handler
})

// showLogOnFailure keeps the nodes quiet unless the test fails.
func showLogOnFailure(t testing.TB) {
	log, began := sharedLog(), time.Now()
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		var lines []string
		for _, e := range log.After(0) {
			if !e.Time.Before(began) {
				lines = append(lines, fmt.Sprintf("%s %s %s: %s", e.Time.Format("15:04:05.000"), e.Level, e.Kind, e.Message))
			}
		}
		t.Logf("glasstest: the end of the nodes' log:\n%s", strings.Join(lines[max(0, len(lines)-shownLines):], "\n"))
	})
}
