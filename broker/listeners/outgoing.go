package listeners

import (
	"errors"

	"golang.org/x/sys/unix"

	"glassbroker/broker/wire"
)

var errTruncated = errors.New("the log was truncated beneath a fetch response that was being sent")

// outgoing is a response that has partly left.
//
// In Kafka: NetworkSend.
type outgoing struct {
	frame      *wire.Frame // nil when there is nothing to say
	piece      int         // the piece being sent,
	bytesSent  int         // and how much of its bytes
	regionSent int64       // and of its region has gone
}

// write sends the rest of the frame, or returns EAGAIN when the socket is full.
func (out *outgoing) write(socket int) error {
	for out.frame != nil && out.piece < len(out.frame.Pieces) {
		piece := out.frame.Pieces[out.piece]
		if err := out.writeBytes(socket, piece); err != nil {
			return err
		}
		if piece.Region != nil {
			if err := out.writeRegion(socket, piece.Region); err != nil {
				return err
			}
		}
		*out = outgoing{frame: out.frame, piece: out.piece + 1}
	}
	return nil
}

func (out *outgoing) writeBytes(socket int, piece wire.Piece) error {
	flags := 0
	if piece.Region != nil && piece.Region.Length > 0 {
		flags = moreFollows // or these few bytes would get a packet of their own
	}
	for out.bytesSent < len(piece.Bytes) {
		n, err := unix.SendmsgN(socket, piece.Bytes[out.bytesSent:], nil, nil, flags)
		if err != nil {
			return err
		}
		out.bytesSent += n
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
		position := region.Position + out.regionSent
		n, err := unix.Sendfile(socket, int(region.File.Fd()), &position, int(region.Length-out.regionSent))
		out.regionSent += int64(max(n, 0)) // macOS reports progress and EAGAIN together
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		if err == nil && n == 0 {
			break // the file ends early
		}
	}
	return errTruncated
}
