package main

import (
	"fmt"
	"math"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// figures are what one run measured, in the order of its scenario's rows.
type figures []float64

type side struct {
	name string
	run  func() (figures, error)
}

type row struct {
	title, unit string
	goal        goal // nil where the figure is only reported
}

// A goal judges the two sides' samples, which are in pairs.
type goal func(first, second []float64) (text string, met bool)

func atLeast(wanted float64) goal {
	return func(first, second []float64) (string, bool) {
		return "≥ " + times(wanted), ratioOf(first, second).median >= wanted
	}
}

func atMost(wanted float64) goal {
	return func(first, second []float64) (string, bool) {
		return "≤ " + times(wanted), ratioOf(first, second).median <= wanted
	}
}

func under(limit float64) goal {
	return func(first, second []float64) (string, bool) {
		return fmt.Sprint("< ", limit), max(median(first), median(second)) < limit
	}
}

func ahead(first, second []float64) (string, bool) { return "ahead", ratioOf(first, second).low > 1 }

func level(first, second []float64) (string, bool) { return "level", ratioOf(first, second).isLevel() }

// compare runs two sides in pairs, and prints the rows.
func (b *bench) compare(first, second side, rows []row) error {
	samples, err := inPairs(*pairs, [2]side{first, second})
	if err != nil {
		return err
	}
	if heading := fmt.Sprintf("| Measure | Unit | %s | %s | Ratio | Goal |", first.name, second.name); heading != b.heading {
		b.heading = heading
		fmt.Printf("\n%s\n|---|---|---|---|---|---|\n", heading)
	}
	for i, row := range rows {
		fmt.Println(row.line(column(samples[0], i), column(samples[1], i)))
	}
	return nil
}

// inPairs lets the sides take turns to go first, so that neither always follows the other.
func inPairs(count int, sides [2]side) (samples [2][]figures, _ error) {
	for pair := range count {
		for _, turn := range []int{pair % 2, 1 - pair%2} {
			result, err := sides[turn].run()
			if err != nil {
				return samples, fmt.Errorf("%s: %w", sides[turn].name, err)
			}
			samples[turn] = append(samples[turn], result)
		}
	}
	return samples, nil
}

func column(runs []figures, i int) (values []float64) {
	for _, run := range runs {
		values = append(values, run[i])
	}
	return values
}

func (r row) line(first, second []float64) string {
	verdict := ""
	if r.goal != nil {
		text, met := r.goal(first, second)
		if verdict = text + " ✓"; !met {
			verdict = text + " ✗"
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |",
		r.title, r.unit, number(median(first)), number(median(second)), ratioOf(first, second), verdict)
}

func (r ratio) String() string {
	if math.IsNaN(r.low) {
		return times(r.median)
	}
	text := fmt.Sprintf("%s (%s to %s)", times(r.median), times(r.low), times(r.high))
	if r.isLevel() {
		text += ", level"
	}
	return text
}

func number(value float64) string {
	if value < 99.95 {
		return fmt.Sprintf("%.3g", value)
	}
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}

func times(ratio float64) string {
	switch {
	case math.IsInf(ratio, 0) || math.IsNaN(ratio):
		return ""
	case 0 < ratio && ratio < 0.2:
		return "1/" + number(1/ratio)
	}
	return fmt.Sprintf("%.2fx", ratio)
}
