package wire

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errCutShort = errors.New("the request ends before its last field")

// Header is the start of every request.
type Header struct {
	Key           int16 // which API: 0 is Produce, 1 is Fetch
	Version       int16 // which edition of that API's layout
	CorrelationID int32 // chosen by the client, and repeated in the response
	ClientID      string
}

// ReadHeader splits a frame, without its size, into the header and the body.
//
// In Kafka: RequestHeader.parse. Lab 1.
func ReadHeader(frame []byte) (header Header, body []byte, err error) {
	reader := kbin.Reader{Src: frame}
	header = Header{Key: reader.Int16(), Version: reader.Int16(), CorrelationID: reader.Int32()}
	clientID := reader.NullableString()
	if clientID != nil {
		header.ClientID = *clientID
	}
	request, err := header.emptyRequest()
	if err != nil {
		return header, nil, err
	}
	if request.IsFlexible() {
		skipTags(&reader) // newer versions may add optional fields to the header
	}
	if !reader.Ok() {
		return header, nil, errCutShort
	}
	return header, reader.Src, nil
}

// Decode turns a body into the request that its header names. Byte slices in
// the result point into body, which is how records reach the log uncopied.
func Decode(header Header, body []byte) (kmsg.Request, error) {
	request, err := header.emptyRequest()
	if err != nil {
		return nil, err
	}
	if err := request.ReadFrom(body); err != nil {
		return nil, fmt.Errorf("not a %s request of version %d: %w", kmsg.NameForKey(header.Key), header.Version, err)
	}
	return request, nil
}

func (h Header) emptyRequest() (kmsg.Request, error) {
	request := kmsg.RequestForKey(h.Key)
	if request == nil {
		return nil, fmt.Errorf("no Kafka API has the key %d", h.Key)
	}
	request.SetVersion(h.Version)
	return request, nil
}
