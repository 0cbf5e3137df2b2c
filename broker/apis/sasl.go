package apis

import (
	"encoding/binary"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

func saslTable() []API { return []API{row(0, 1, saslHandshake), row(0, 2, saslAuthenticate)} }

// saslHandshake chooses a mechanism. From version 1 on, its tokens come in SaslAuthenticate.
func saslHandshake(r *threads.Request, request *kmsg.SASLHandshakeRequest) {
	offered, err := r.Session.Handshake(request.Mechanism, request.Version == 0)
	r.Reply(&kmsg.SASLHandshakeResponse{ErrorCode: wire.Code(err), SupportedMechanisms: offered})
}

// saslAuthenticate carries one token each way. Version 1 says how long the login lasts.
func saslAuthenticate(r *threads.Request, request *kmsg.SASLAuthenticateRequest) {
	bare := r.Session.ExpectsBareToken()
	answer, lifetime, err := r.Session.Authenticate(request.SASLAuthBytes)
	respond := func() {
		switch {
		case !bare:
			r.Reply(&kmsg.SASLAuthenticateResponse{
				ErrorCode: wire.Code(err), ErrorMessage: fields.MessageOrEmpty(err),
				SASLAuthBytes: answer, SessionLifetimeMillis: lifetime.Milliseconds(),
			})
		case err != nil:
			r.Disconnect(nil) // a bare token has no place for an error
		default:
			size := binary.BigEndian.AppendUint32(nil, uint32(len(answer)))
			r.Respond(&wire.Frame{Pieces: []wire.Piece{{Bytes: append(size, answer...)}}})
		}
	}
	if r.Session.HasFailed() {
		time.AfterFunc(r.Session.FailureDelay(), respond)
		return
	}
	respond()
}
