package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Setting is what is declared about one setting.
type Setting struct {
	Name            string
	Type            kmsg.ConfigType
	Default         string // empty for none
	Allowed         Allowed
	Lab             int  // the lab and chapter that explain it
	Dynamic         bool // a broker's own setting that can change while it runs
	English, Korean string

	field int // the number of the field that is filled in with it, or -1
}

// Allowed narrows a setting's type. The zero value allows all of it.
type Allowed struct {
	Min, Max *int64
	OneOf    []string
}

const (
	boolean  = kmsg.ConfigTypeBoolean
	text     = kmsg.ConfigTypeString
	list     = kmsg.ConfigTypeList
	short    = kmsg.ConfigTypeShort
	integer  = kmsg.ConfigTypeInt
	long     = kmsg.ConfigTypeLong
	double   = kmsg.ConfigTypeDouble
	password = kmsg.ConfigTypePassword
)

var bits = map[kmsg.ConfigType]int{short: 16, integer: 32, long: 64}

var byName = func() map[string]Setting {
	settings := map[string]Setting{}
	for _, section := range Sections {
		for _, setting := range section.Settings {
			settings[setting.Name] = setting
		}
	}
	for _, setting := range allTopicSettings {
		if setting.Name != "" {
			settings[setting.Name] = setting.Setting
		}
	}
	return settings
}()

// check says what is wrong with a value, in the words that Kafka's clients know.
//
//nolint:staticcheck // Kafka's messages begin with a capital
func (s Setting) check(written string) error {
	v := value(strings.TrimSpace(written))
	switch s.Type {
	case boolean:
		if !v.bool() && !strings.EqualFold(string(v), "false") {
			return errors.New("Expected value to be either true or false")
		}
	case short, integer, long, double:
		number, err := strconv.ParseFloat(string(v), 64)
		if s.Type != double {
			_, err = strconv.ParseInt(string(v), 10, bits[s.Type])
		}
		switch {
		case err != nil || math.IsNaN(number):
			return fmt.Errorf("Not a number of type %v", s.Type)
		case s.Allowed.Min != nil && number < float64(*s.Allowed.Min):
			return fmt.Errorf("Value must be at least %d", *s.Allowed.Min)
		case s.Allowed.Max != nil && number > float64(*s.Allowed.Max):
			return fmt.Errorf("Value must be no more than %d", *s.Allowed.Max)
		case s.Allowed.OneOf != nil && !slices.Contains(s.Allowed.OneOf, s.tidy(written)):
			return fmt.Errorf("Value must be one of: %s", strings.Join(s.Allowed.OneOf, ", "))
		}
	default:
		items := []string{string(v)}
		if s.Type == list {
			items = v.list()
		}
		for _, item := range items {
			if s.Allowed.OneOf != nil && !slices.Contains(s.Allowed.OneOf, item) {
				return fmt.Errorf("String must be one of: %s", strings.Join(s.Allowed.OneOf, ", "))
			}
		}
	}
	return nil
}

// tidy spells a checked value in the one way that Kafka describes it, since
// applications compare it as text with what they asked for.
func (s Setting) tidy(written string) string {
	switch v := value(strings.TrimSpace(written)); s.Type {
	case boolean:
		return strconv.FormatBool(v.bool())
	case list:
		return strings.Join(distinct(v.list()), ",")
	case short, integer, long:
		return strconv.FormatInt(v.int64(), 10)
	case double:
		return javaDouble(v.float())
	default:
		return string(v)
	}
}

func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// javaDouble writes a ratio as Java does: 1.0, 0.5, and under a thousandth 1.0E-4.
func javaDouble(number float64) string {
	digits, exponent := strconv.FormatFloat(number, 'f', -1, 64), ""
	if number > 0 && number < 0.001 {
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(number, 'E', -1, 64), "E-")
		exponent = "E-" + strings.TrimLeft(exponent, "0")
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}

// value is text that has passed its setting's check, so reading it cannot fail.
type value string

func (v value) bool() bool   { return strings.EqualFold(string(v), "true") }
func (v value) int() int     { return int(v.int64()) }
func (v value) int32() int32 { return int32(v.int64()) }

func (v value) int64() int64 {
	number, _ := strconv.ParseInt(string(v), 10, 64)
	return number
}

func (v value) float() float64 {
	number, _ := strconv.ParseFloat(string(v), 64)
	return number
}

func (v value) list() []string { return Split(string(v)) }

// duration stops at the longest Duration, 292 years. Kafka says "never" with the
// largest long of milliseconds, which would overflow into a negative time.
func (v value) duration(unit time.Duration) time.Duration {
	return time.Duration(min(v.int64(), math.MaxInt64/int64(unit))) * unit
}

// Split reads a list: commas between the items, and any spaces around them.
func Split(written string) []string {
	var items []string
	for item := range strings.SplitSeq(written, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
