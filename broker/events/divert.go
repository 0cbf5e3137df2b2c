package events

import (
	"log/slog"
	"sync/atomic"
)

var diverted atomic.Pointer[Handler]

// Divert sends every event to h from now on. It is for nodes that run inside
// somebody else's program, whose own slog handler should not hear from them.
func Divert(h *Handler) { diverted.Store(h) }

func destination() slog.Handler {
	h := diverted.Load()
	if h == nil {
		return slog.Default().Handler()
	}
	return h
}
