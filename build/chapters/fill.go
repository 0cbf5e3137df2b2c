package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"glassbroker/internal/source"
)

// fill returns the page with fresh text between each pair of markers. A pair
// that cannot be filled keeps what it had.
func fill(root fs.FS, name, markdown string) (string, error) {
	var fresh strings.Builder
	var problems []error
	copied := 0
	for pair := range slices.Chunk(parse(markdown).markers, 2) {
		opening := pair[0]
		place := fmt.Sprintf("%s:%d", name, 1+strings.Count(markdown[:opening.start], "\n"))
		if len(pair) < 2 || opening.kind == "end" || pair[1].kind != "end" {
			return markdown, fmt.Errorf("%s: each snippet or table needs one <!-- end --> after it", place)
		}
		generate := snippet
		if opening.kind == "table" {
			generate = table
		}
		text, err := generate(root, name, opening.argument)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", place, err))
			continue
		}
		fresh.WriteString(markdown[copied:opening.stop] + "\n" + text + "\n")
		copied = pair[1].start
	}
	return fresh.String() + markdown[copied:], errors.Join(problems...)
}

var (
	snippetSyntax = regexp.MustCompile(`^(\S+)(?: from "(.+?)"(?: (to|until) "(.+)")?)?$`)
	languages     = map[string]string{".go": "go", ".java": "java", ".sh": "bash", ".properties": "properties", ".json": "json"}
)

func snippet(root fs.FS, page, argument string) (string, error) {
	parts := snippetSyntax.FindStringSubmatch(argument)
	if parts == nil {
		return "", fmt.Errorf(`write snippet: NAME, or snippet: NAME from "TEXT" to "TEXT", not %s`, argument)
	}
	file := parts[1]
	whole, err := fs.ReadFile(root, file)
	text := string(whole)
	if err != nil {
		declaration, err := source.Find(root, parts[1])
		if err != nil {
			return "", fmt.Errorf("no such file, and %w", err)
		}
		file, text = declaration.File, declaration.Text
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if parts[2] != "" {
		if lines, err = cut(lines, parts[2], parts[3], parts[4]); err != nil {
			return "", fmt.Errorf("%s: %w", parts[1], err)
		}
	}
	text = strings.Trim(strings.Join(lines, "\n"), "\n")
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	language, known := languages[path.Ext(file)]
	if !known {
		language = "text"
	}
	// The link has no line number, so an edit elsewhere in the file leaves the page fresh.
	return fmt.Sprintf("%s%s\n%s\n%s\n\n<sub>[%s](%s)</sub>\n", fence, language, text, fence, file, linkFrom(page, file)), nil
}

func linkFrom(page, file string) string {
	return strings.Repeat("../", strings.Count(page, "/")) + file
}

// cut keeps the lines between two texts, moved to the left margin.
func cut(lines []string, from, word, to string) ([]string, error) {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, from) })
	if first < 0 {
		return nil, fmt.Errorf("no line has %q", from)
	}
	lines = lines[first:]
	margin := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	if to != "" {
		last := 1 + slices.IndexFunc(lines[1:], func(line string) bool {
			return line == margin+"}" && to == "}" || to != "}" && strings.Contains(line, to)
		})
		if last == 0 {
			return nil, fmt.Errorf("no line after %q has %q", from, to)
		}
		if word == "to" {
			last++
		}
		lines = lines[:last]
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return lines, nil
}
