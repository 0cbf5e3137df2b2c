package wire

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
)

// refusal is one of Kafka's error codes, with a sentence for the person who
// will read it in a stack trace.
type refusal struct {
	code    *kerr.Error
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.code }

// Errorf returns an error that reaches the client as code, with a message.
// Where the code says it all, return the kerr value itself.
func Errorf(code *kerr.Error, format string, arguments ...any) error {
	return &refusal{code, fmt.Sprintf(format, arguments...)}
}

// Code is the number that stands for err in a response.
func Code(err error) int16 {
	if err == nil {
		return 0
	}
	if known, ok := errors.AsType[*kerr.Error](err); ok {
		return known.Code
	}
	return kerr.UnknownServerError.Code
}

// Message is the text that goes beside the code, and null when all is well.
func Message(err error) *string {
	if err == nil {
		return nil
	}
	if known, ok := err.(*kerr.Error); ok { //nolint:errorlint // a wrapped code has a better message of its own
		return &known.Description
	}
	return new(err.Error())
}
