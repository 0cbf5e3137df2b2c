package cli

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// Refusal turns a response's code and message into an error, or nil for none.
func Refusal(code int16, message *string) error {
	if code == 0 || message == nil || *message == "" {
		return kerr.ErrorForCode(code)
	}
	return wire.Errorf(kerr.TypedErrorForCode(code), "%s", *message)
}
