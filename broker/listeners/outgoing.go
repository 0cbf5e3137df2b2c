package listeners

import (
	"errors"
	"time"

	"glassbroker/broker/wire"
)

var errTruncated = errors.New("the log was truncated beneath a fetch response that was being sent")

// outgoing is a response that has partly left.
//
// In Kafka: NetworkSend.
type outgoing struct {
	frame      *wire.Frame   // nil when there is nothing to say
	piece      int           // the piece being sent,
	bytesSent  int           // and how much of its bytes
	regionSent int64         // and of its region has gone
	throttle   time.Duration // the pause that follows the response
}

// write sends the rest of the frame, or returns errWouldBlock when the socket is full.
func (out *outgoing) write(socket int) error {
	for out.frame != nil && out.piece < len(out.frame.Pieces) {
		piece := out.frame.Pieces[out.piece]
		for out.bytesSent < len(piece.Bytes) {
			sent, err := sendBytes(socket, piece.Bytes[out.bytesSent:], piece.Region)
			if err != nil {
				return err
			}
			out.bytesSent += sent
		}
		if piece.Region != nil {
			if err := out.writeRegion(socket, piece.Region); err != nil {
				return err
			}
		}
		out.piece++
		out.bytesSent = 0
		out.regionSent = 0
	}
	return nil
}

// writeRegion is Kafka's "zero copy". Batches lie on disk exactly as they travel,
// so sendfile can pass them from the page cache to the socket, and the broker
// never reads them.
//
// The response's size has been sent by now. If the promised bytes are gone, the
// only honest thing left is to close the connection.
//
// In Kafka: FileRecords.writeTo.
func (out *outgoing) writeRegion(socket int, region *wire.Region) error {
	for !region.Truncated() {
		if out.regionSent == region.Length {
			return nil
		}
		sent, err := sendfile(socket, region.File, region.Position+out.regionSent, region.Length-out.regionSent)
		out.regionSent += sent
		if err != nil {
			return err
		}
	}
	return errTruncated
}
