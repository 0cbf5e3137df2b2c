package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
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
	languages     = map[string]string{".go": "go", ".java": "java", ".sh": "bash", ".properties": "properties", ".json": "json", ".yml": "yaml"}
)

func snippet(root fs.FS, page, argument string) (string, error) {
	parts := snippetSyntax.FindStringSubmatch(argument)
	if parts == nil {
		return "", fmt.Errorf(`write snippet: NAME, or snippet: NAME from "TEXT" to "TEXT", not %s`, argument)
	}
	q, err := quoteOf(root, parts[1])
	if err != nil {
		return "", err
	}
	if parts[2] != "" {
		if err := q.cut(parts[2], parts[3], parts[4]); err != nil {
			return "", fmt.Errorf("%s: %w", parts[1], err)
		}
	}
	if _, isKorean := twinOf(page); isKorean {
		if err := q.translate(root); err != nil {
			return "", err
		}
	}
	file, text := q.file, q.String()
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
