package listeners

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

// readHeader is wire.ReadHeader for a client that may send this request. That of a
// stranger goes no further, so no handler ever sees it.
//
// In the oldest form of SASL a token comes with no header. It is passed on as the
// request that newer clients send.
func (c *connection) readHeader(frame []byte) (wire.Header, []byte, error) {
	if c.session.ExpectsBareToken() {
		body := append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
		return wire.Header{Key: kmsg.SASLAuthenticate.Int16()}, body, nil
	}
	header, body, err := wire.ReadHeader(frame)
	if err != nil {
		return header, nil, err
	}
	return header, body, c.session.Admit(kmsg.Key(header.Key))
}

// requestLimit is the size of the largest request that a connection may send now.
func (l *Listener) requestLimit(c *connection) int {
	return c.session.RequestLimit(l.cfg.SocketRequestMaxBytes)
}

// isOverdue reports whether the client has failed to log in, or has taken too long over it.
func (c *connection) isOverdue(now time.Time) bool {
	deadline := c.session.Deadline()
	return !deadline.IsZero() && now.After(deadline)
}

// whyOverdue is nil after a login that failed, since that has had its event.
func (l *Listener) whyOverdue(c *connection) error {
	if c.session.HasFailed() {
		return nil
	}
	return fmt.Errorf("it did not log in within %v", l.Security.LoginTimeout)
}

// sizeError is a request that is larger than requestLimit.
type sizeError struct{ size, limit int }

func (e sizeError) Error() string {
	return fmt.Sprintf("it announced a request of %d bytes, and socket.request.max.bytes is %d", e.size, e.limit)
}

// vetCause looks at why a connection is ending, in the light of who it is. It returns
// errRaft only for a voter that may be let in.
func (l *Listener) vetCause(c *connection, cause error) error {
	if tooLarge, is := errors.AsType[sizeError](cause); is && tooLarge.limit < l.cfg.SocketRequestMaxBytes {
		return fmt.Errorf("it announced a request of %d bytes before logging in, and sasl.server.max.receive.size is %d",
			tooLarge.size, tooLarge.limit)
	}
	if !errors.Is(cause, errRaft) {
		return cause
	}
	if err := c.session.AuthorizeVoter(); err != nil {
		return err
	}
	return cause
}
