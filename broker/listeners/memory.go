package listeners

import (
	"fmt"

	"glassbroker/broker/threads"
)

// One account, limited by queued.max.request.bytes, pays for a request all the
// way: its frame, what a handler builds from it, and then its response.

const (
	// Up to this size each of the three is free, so heartbeats and commits get
	// through however much memory the large requests hold.
	smallRequest = 32 << 10
	pieceBytes   = 128 // what a response spends on remembering one region
)

func charge(bytes int) int64 { return int64(max(0, bytes-smallRequest)) }

func (l *Listener) reserve(more int64) error {
	if held, limit := l.requestBytes.Add(more), l.cfg.QueuedMaxRequestBytes; more > 0 && limit > 0 && held > limit {
		l.requestBytes.Add(-more)
		return fmt.Errorf("its request does not fit in the %d bytes that queued.max.request.bytes lets all requests hold", limit)
	}
	return nil
}

// hold sets what a connection has besides a frame. Only the thread that has the
// connection's request at the moment may call it. Holding less cannot fail.
func (l *Listener) hold(c *connection, bytes int) error {
	err := l.reserve(charge(bytes) - c.held.Load())
	if err == nil {
		c.held.Store(charge(bytes))
	}
	return err
}

// holdResponse turns a response that there is no room for into a disconnection.
// Ten bytes can ask for all the metadata, and the client need never read it.
func (l *Listener) holdResponse(c *connection, outcome threads.Outcome) threads.Outcome {
	bytes := 0
	if outcome.Response != nil {
		for _, piece := range outcome.Response.Pieces {
			bytes += len(piece.Bytes) + pieceBytes
		}
	}
	if err := l.hold(c, bytes); err != nil {
		outcome.Response.Release() // now, because the network thread may be far behind
		return threads.Outcome{Disconnect: true, Cause: err}
	}
	return outcome
}

func (l *Listener) isShortOfMemory() bool {
	return l.cfg.QueuedMaxRequestBytes > 0 && l.requestBytes.Load() > l.cfg.QueuedMaxRequestBytes/2
}

func (c *connection) holdsMemory() bool {
	return c.held.Load() > 0 || charge(len(c.incoming.buffer)) > 0 || c.isAwaitingAnswer() && charge(len(c.request.Body)) > 0
}
