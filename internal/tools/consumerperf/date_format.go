package consumerperf

import (
	"fmt"
	"strings"
	"time"
)

// dateFormat is a pattern of Java's SimpleDateFormat, as the pieces that it prints.
type dateFormat []func(time.Time) string

func (d dateFormat) format(t time.Time) string {
	var text strings.Builder
	for _, piece := range d {
		text.WriteString(piece(t))
	}
	return text.String()
}

// parseDateFormat reads runs of one letter as fields. Anything else, and whatever is
// between single quotes, stands for itself. Two quotes are one.
func parseDateFormat(pattern string) (dateFormat, error) {
	var pieces dateFormat
	quoted := false
	for rest := pattern; rest != ""; {
		first, length := rest[:1], 1
		piece := func(time.Time) string { return first }
		isLetter := 'a' <= rest[0] && rest[0] <= 'z' || 'A' <= rest[0] && rest[0] <= 'Z'
		switch {
		case strings.HasPrefix(rest, "''"):
			length = 2
		case first == "'":
			quoted, first = !quoted, ""
		case isLetter && !quoted:
			length = len(rest) - len(strings.TrimLeft(rest, first))
			piece = field(rest[0], length)
		}
		if piece == nil {
			return nil, fmt.Errorf("--date-format: %s is not one of the letters y M d E a H h m s S z Z X. Put text between single quotes", first)
		}
		pieces, rest = append(pieces, piece), rest[length:]
	}
	if quoted {
		return nil, fmt.Errorf("--date-format: a quote in %s is not closed", pattern)
	}
	return pieces, nil
}

// field is what a letter prints when it is written so many times, or nil.
func field(letter byte, count int) func(time.Time) string {
	number := func(of func(time.Time) int) func(time.Time) string {
		return func(t time.Time) string { return fmt.Sprintf("%0*d", count, of(t)) }
	}
	// The first layout is for one letter, and the last for all longer runs.
	layout := func(layouts ...string) func(time.Time) string {
		return func(t time.Time) string { return t.Format(layouts[min(count, len(layouts))-1]) }
	}
	return map[byte]func(time.Time) string{
		'y': layout("2006", "06", "2006"),
		'M': layout("1", "01", "Jan", "January"),
		'd': number(time.Time.Day),
		'E': layout("Mon", "Mon", "Mon", "Monday"),
		'a': layout("PM"),
		'H': number(time.Time.Hour),
		'h': layout("3", "03"),
		'm': number(time.Time.Minute),
		's': number(time.Time.Second),
		'S': number(func(t time.Time) int { return t.Nanosecond() / 1e6 }),
		'z': layout("MST"),
		'Z': layout("-0700"),
		'X': layout("Z07", "Z0700", "Z07:00"),
	}[letter]
}
