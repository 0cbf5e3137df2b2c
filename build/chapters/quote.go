package main

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"glassbroker/internal/korean"
	"glassbroker/internal/source"
)

// quote is a range of a file's lines. It is chosen in the English, and the Korean has
// the same code on the same lines.
type quote struct {
	file, text  string
	first, stop int // from 0, and stop is left out
	margin      string
}

// quoteOf takes a whole file, or a whole declaration.
func quoteOf(root fs.FS, name string) (*quote, error) {
	text, err := fs.ReadFile(root, name)
	if err == nil {
		return &quote{file: name, text: string(text), stop: strings.Count(string(text), "\n") + 1}, nil
	}
	declaration, err := source.Find(root, name)
	if err != nil {
		return nil, fmt.Errorf("no such file, and %w", err)
	}
	text, err = fs.ReadFile(root, declaration.File)
	return &quote{file: declaration.File, text: string(text), first: declaration.First - 1, stop: declaration.Last}, err
}

func (q *quote) lines() []string { return strings.Split(q.text, "\n")[q.first:q.stop] }

// cut keeps the lines between two texts, moved to the left margin.
func (q *quote) cut(from, word, to string) error {
	first := slices.IndexFunc(q.lines(), func(line string) bool { return strings.Contains(line, from) })
	if first < 0 {
		return fmt.Errorf("no line has %q", from)
	}
	q.first += first
	lines := q.lines()
	q.margin = lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	if to == "" {
		return nil
	}
	last := 1 + slices.IndexFunc(lines[1:], func(line string) bool {
		return line == q.margin+"}" && to == "}" || to != "}" && strings.Contains(line, to)
	})
	if last == 0 {
		return fmt.Errorf("no line after %q has %q", from, to)
	}
	if word == "to" {
		last++
	}
	q.stop = q.first + last
	return nil
}

func (q *quote) translate(root fs.FS) error {
	catalogue, err := korean.Load(root, q.file)
	if err != nil {
		return err
	}
	q.text = catalogue.Translate(q.file, q.text)
	return nil
}

func (q *quote) String() string {
	lines := q.lines()
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, q.margin)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
