package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// ReadJSON decodes a file that a person wrote, and says on which line it is wrong.
func ReadJSON(file string, into any) error {
	text, err := ReadText(file)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, into)
	line := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s, line %d, is not valid JSON: %w", file, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s, line %d: %q cannot be a JSON %s", file, line(wrong.Offset), wrong.Field, wrong.Value)
	}
	return err
}
