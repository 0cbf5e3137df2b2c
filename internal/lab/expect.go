package lab

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// relation is a word that may stand between the actual and the expected.
type relation struct {
	english, korean string // what was expected, with a %s for each operand
	holds           func(actual string, operands []string) bool
}

var relations = map[string]relation{
	"is":       {"%s", "%s", func(a string, o []string) bool { return a == o[0] }},
	"is-not":   {"anything but %s", "다음과 다른 값: %s", func(a string, o []string) bool { return a != o[0] }},
	"has":      {"text containing %s", "다음을 포함: %s", func(a string, o []string) bool { return o[0] != "" && strings.Contains(a, o[0]) }},
	"lacks":    {"text without %s", "다음을 포함하지 않음: %s", func(a string, o []string) bool { return !strings.Contains(a, o[0]) }},
	"matches":  {"a match for %s", "정규식과 일치: %s", matches},
	"below":    {"less than %s", "%s 미만", numeric(func(a float64, o []float64) bool { return a < o[0] })},
	"above":    {"more than %s", "%s 초과", numeric(func(a float64, o []float64) bool { return a > o[0] })},
	"at-most":  {"at most %s", "%s 이하", numeric(func(a float64, o []float64) bool { return a <= o[0] })},
	"at-least": {"at least %s", "%s 이상", numeric(func(a float64, o []float64) bool { return a >= o[0] })},
	"between":  {"from %s to %s", "%s 이상 %s 이하", numeric(func(a float64, o []float64) bool { return o[0] <= a && a <= o[1] })},
}

func matches(actual string, operands []string) bool {
	matched, err := regexp.MatchString("(?m)"+operands[0], actual)
	return err == nil && matched
}

// numeric never holds for what is not a number, so that empty output cannot pass as zero.
func numeric(compare func(float64, []float64) bool) func(string, []string) bool {
	return func(actual string, operands []string) bool {
		var numbers []float64
		for _, text := range append([]string{actual}, operands...) {
			number, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return false
			}
			numbers = append(numbers, number)
		}
		return compare(numbers[0], numbers[1:])
	}
}

// expect takes EN KO ACTUAL RELATION OPERAND... A failed check does not end the lab.
func (s *session) expect(a []string) error {
	if len(a) < 5 || relations[a[3]].holds == nil || strings.Count(relations[a[3]].english, "%s") != len(a)-4 {
		return fmt.Errorf("expect takes EN KO ACTUAL RELATION EXPECTED, and was given %q", a)
	}
	// BSD's wc pads its numbers, so the ends of a value never count.
	what, actual, r, operands := s.pick(a[0], a[1]), strings.TrimSpace(a[2]), relations[a[3]], a[4:]
	if a[3] == "is" || a[3] == "is-not" {
		operands[0] = strings.TrimSpace(operands[0])
	}
	if r.holds(actual, operands) {
		s.passed++
		s.watch.conclude(a[0], a[1], true)
		s.screen.paragraph("  "+s.screen.paint(green, "✓ "), plain, what)
		return nil
	}
	s.watch.conclude(a[0], a[1], false)
	var values []any
	for _, operand := range operands {
		values = append(values, operand)
	}
	s.fail(failure{what, [][2]string{
		{s.pick("expected", "기대한 값"), s.Language.sprintf(r.english, r.korean, values...)},
		{s.pick("got", "실제 값"), actual},
	}})
	return nil
}
