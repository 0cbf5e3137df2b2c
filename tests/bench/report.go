package main

import (
	"fmt"
	"math"
	"slices"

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

// A goal judges the medians of the two sides.
type goal func(first, second float64) (text string, met bool)

func atLeast(ratio float64) goal {
	return func(first, second float64) (string, bool) { return "≥ " + times(ratio), first/second >= ratio }
}

func atMost(ratio float64) goal {
	return func(first, second float64) (string, bool) { return "≤ " + times(ratio), first/second <= ratio }
}

func under(limit float64) goal {
	return func(first, second float64) (string, bool) { return fmt.Sprint("< ", limit), max(first, second) < limit }
}

// compare runs two sides in turn, so that a machine whose speed drifts treats
// them alike, and prints the rows.
func (b *bench) compare(first, second side, rows []row) error {
	samples := make([][2][]float64, len(rows))
	for range *runs {
		for column, side := range []side{first, second} {
			result, err := side.run()
			if err != nil {
				return fmt.Errorf("%s: %w", side.name, err)
			}
			for i := range rows {
				samples[i][column] = append(samples[i][column], result[i])
			}
		}
	}
	if heading := fmt.Sprintf("| Measure | Unit | %s | %s | Ratio | Goal |", first.name, second.name); heading != b.heading {
		b.heading = heading
		fmt.Printf("\n%s\n|---|---|---|---|---|---|\n", heading)
	}
	for i, row := range rows {
		fmt.Println(row.line(samples[i][0], samples[i][1]))
	}
	return nil
}

func (r row) line(first, second []float64) string {
	verdict := ""
	if r.goal != nil {
		text, met := r.goal(median(first), median(second))
		if verdict = text + " ✓"; !met {
			verdict = text + " ✗"
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |", r.title, r.unit, spread(first), spread(second), times(median(first)/median(second)), verdict)
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func spread(samples []float64) string {
	return fmt.Sprintf("%s (%s–%s)", number(median(samples)), number(slices.Min(samples)), number(slices.Max(samples)))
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
