package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glassbroker/broker/config"
)

// Properties are settings under Java's names, still as text.
type Properties map[string]string

// LoadProperties lays a file, which may be "", over the defaults, and key=value
// pairs over both.
func LoadProperties(defaults Properties, file string, pairs []string) (Properties, error) {
	all := Properties{}
	maps.Copy(all, defaults)
	if file != "" {
		lines, err := config.ReadProperties(file)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			if strings.ContainsRune(line.Value, utf8.RuneError) {
				return nil, fmt.Errorf("%s: the value of %s is not UTF-8. Save the file as UTF-8", line.Where, line.Name)
			}
			all[line.Name] = line.Value
		}
	}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("%q is not a property: write key=value, with no spaces round the =", pair)
		}
		all[strings.TrimSpace(key)] = value
	}
	return all, nil
}

// ReadText reads a file that a person saved, and heeds its byte-order mark.
func ReadText(file string) ([]byte, error) {
	saved, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// Settings reads typed values out of properties. It gathers every problem, so
// that Finish can list them at once, and remembers what was asked for, so that
// no property is ignored in silence.
type Settings struct {
	properties Properties
	asked      map[string]bool
	problems   []error
	warnings   []string
}

// Read starts reading the properties.
func (p Properties) Read() *Settings { return &Settings{properties: p, asked: map[string]bool{}} }

// Has reports whether the property was given.
func (s *Settings) Has(name string) bool {
	_, given := s.properties[name]
	return given
}

// Raw is a value with its spaces, which matter in a separator.
func (s *Settings) Raw(name, fallback string) string {
	s.asked[name] = true
	if s.Has(name) {
		return s.properties[name]
	}
	return fallback
}

// Text is a value without the spaces round it.
func (s *Settings) Text(name, fallback string) string {
	return strings.TrimSpace(s.Raw(name, fallback))
}

// List is a value with commas between its parts.
func (s *Settings) List(name, fallback string) []string {
	return strings.Fields(strings.ReplaceAll(s.Text(name, fallback), ",", " "))
}

// Choice is one of the allowed values, in any case. The first is the default.
func (s *Settings) Choice(name string, allowed ...string) string {
	value := s.Text(name, allowed[0])
	for _, choice := range allowed {
		if strings.EqualFold(value, choice) {
			return choice
		}
	}
	s.Refuse(name, "String must be one of: "+strings.Join(allowed, ", "))
	return allowed[0]
}

// Bool is true or false.
func (s *Settings) Bool(name string, fallback bool) bool {
	return s.Choice(name, strconv.FormatBool(fallback), strconv.FormatBool(!fallback)) == "true"
}

// Int is a number from least up to the largest of Java's ints.
func (s *Settings) Int(name string, fallback, least int) int {
	return s.number(name, fallback, least, "INT", 32)
}

// Long is a number from least up to the largest of Java's longs.
func (s *Settings) Long(name string, fallback, least int) int {
	return s.number(name, fallback, least, "LONG", 64)
}

func (s *Settings) number(name string, fallback, least int, javaType string, bits int) int {
	number, err := strconv.ParseInt(s.Text(name, strconv.Itoa(fallback)), 10, bits)
	switch {
	case err != nil:
		s.Refuse(name, "Not a number of type "+javaType)
	case int(number) < least:
		s.Refuse(name, fmt.Sprintf("Value must be at least %d", least))
	default:
		return int(number)
	}
	return fallback
}

// Millis is a time in milliseconds.
func (s *Settings) Millis(name string, fallback time.Duration) time.Duration {
	return time.Duration(s.Int(name, int(fallback.Milliseconds()), 0)) * time.Millisecond
}

// LongMillis is a time that is a long in Java, where people write the largest for "never".
func (s *Settings) LongMillis(name string, fallback time.Duration) time.Duration {
	return Milliseconds(int64(s.Long(name, int(fallback.Milliseconds()), 0)))
}

// Milliseconds stops at the largest of Java's ints, which is 24 days, so that no sum of
// times overflows.
func Milliseconds(count int64) time.Duration {
	return time.Duration(min(count, math.MaxInt32)) * time.Millisecond
}

// PassOver keeps Finish from warning about these properties.
func (s *Settings) PassOver(names []string) {
	for _, name := range names {
		s.asked[name] = true
	}
}

// Warn notes that a property is not followed to the letter.
func (s *Settings) Warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// Refuse notes that a property's value cannot be used.
func (s *Settings) Refuse(name, reason string) {
	s.problems = append(s.problems, fmt.Errorf("org.apache.kafka.common.config.ConfigException: Invalid value %s for configuration %s: %s",
		strings.TrimSpace(s.properties[name]), name, reason))
}

// Conflict reports settings that cannot go together.
func (s *Settings) Conflict(message string) {
	s.problems = append(s.problems, fmt.Errorf("org.apache.kafka.common.config.ConfigException: %s", message))
}

// Finish warns about each property that nobody asked for, and returns the
// problems. As in Java, an unknown name does not stop the tool.
func (s *Settings) Finish(warnings io.Writer) error {
	known := slices.Sorted(maps.Keys(s.asked))
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		if !s.asked[name] {
			Log(warnings, "WARN", "%s", explainUnused(name, known))
		}
	}
	for _, warning := range s.warnings {
		Log(warnings, "WARN", "%s", warning)
	}
	return errors.Join(s.problems...)
}
