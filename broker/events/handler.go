package events

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const remembered = 1000

// Entry is an event as it was logged.
type Entry struct {
	Sequence int64             `json:"sequence"`
	Time     time.Time         `json:"time"`
	Level    string            `json:"level"`
	Channel  string            `json:"channel"`
	Kind     string            `json:"kind"`
	Message  string            `json:"message"`
	Facts    map[string]string `json:"facts"`
	Source   string            `json:"source"` // such as broker/logs/retention.go:41
}

// Handler is the slog.Handler of a broker process. It writes a line for each
// event, in local time, and keeps the latest for whoever is watching.
type Handler struct {
	mu     sync.Mutex // guards everything below, and keeps lines whole
	out    io.Writer
	latest []Entry
	count  int64
}

// NewHandler returns a handler that writes to out.
func NewHandler(out io.Writer) *Handler { return &Handler{out: out} }

// Handle implements slog.Handler.
func (h *Handler) Handle(_ context.Context, record slog.Record) error {
	entry := newEntry(record)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.count++
	entry.Sequence = h.count
	h.latest = append(h.latest[max(0, len(h.latest)-remembered+1):], entry)
	_, err := fmt.Fprintf(h.out, "[%s] %s [%s] %s: %s (%s)\n", entry.Time.Format("2006-01-02 15:04:05,000"),
		entry.Level, entry.Channel, entry.Kind, entry.Message, entry.Source)
	return err
}

// After returns the remembered entries that follow the given sequence number.
func (h *Handler) After(sequence int64) []Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.latest), func(e Entry) bool { return e.Sequence <= sequence })
}

func newEntry(record slog.Record) Entry {
	// A library that logs by itself gives neither a channel nor a kind.
	entry := Entry{
		Time: record.Time, Level: record.Level.String(), Channel: string(Server), Kind: "library",
		Message: Text(record.Message), Facts: map[string]string{}, Source: source(record.PC),
	}
	for attribute := range record.Attrs {
		switch attribute.Key {
		case "channel":
			entry.Channel = attribute.Value.String()
		case "kind":
			entry.Kind = attribute.Value.String()
		case "facts":
			for _, fact := range attribute.Value.Group() {
				entry.Facts[fact.Key] = Text(fact.Value.Any())
			}
		}
	}
	return entry
}

// source names a line by its path in the repository. Builds use -trimpath, so
// the module's name is all that stands in front of it.
func source(pc uintptr) string {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return fmt.Sprintf("%s:%d", strings.TrimPrefix(frame.File, "glassbroker/"), frame.Line)
}

// Enabled implements slog.Handler.
func (h *Handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

// WithAttrs implements slog.Handler. An event carries all of its own facts.
func (h *Handler) WithAttrs([]slog.Attr) slog.Handler { return h }

// WithGroup implements slog.Handler.
func (h *Handler) WithGroup(string) slog.Handler { return h }
