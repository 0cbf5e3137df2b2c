package book

import (
	"fmt"
	"html"
	"html/template"
	"path"
	"strings"

	"glassbroker/internal/source"
)

type sourceFile struct {
	path, text string
	symbols    []*source.Symbol
}

// line is one line of highlighted code.
type line struct {
	Number, Indent int // the indent is in tabs
	Code           template.HTML
	Explained      []link // the chapters for the declaration that begins here
}

// Tabs is the line's indentation.
func (l line) Tabs() string { return strings.Repeat("\t", l.Indent) }

// highlightFile colours a file, and links each function's or type's name to its
// declaration. Links that are not tabbable keep Tab quick in a chapter.
func (e *edition) highlightFile(h here, file *sourceFile, tabbable bool) ([]line, error) {
	pieces, err := e.lexers.split(languageOf(file), e.textOf(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.path, err)
	}
	opening := `<a tabindex="-1" href="`
	if tabbable {
		opening = `<a href="`
	}
	var code strings.Builder
	for _, p := range e.linked(file, pieces) {
		for i, part := range strings.Split(p.text, "\n") { // no element may span two lines
			if i > 0 {
				code.WriteByte('\n')
			}
			if p.href != "" {
				code.WriteString(opening + html.EscapeString(h.To(p.href)) + `">` + html.EscapeString(part) + "</a>")
			} else if part != "" {
				code.WriteString(piece{text: part, class: p.class}.html())
			}
		}
	}
	var lines []line
	for text := range strings.Lines(code.String()) {
		rest := strings.TrimLeft(text, "\t")
		lines = append(lines, line{Number: len(lines) + 1, Indent: len(text) - len(rest), Code: template.HTML(strings.TrimSuffix(rest, "\n"))})
	}
	return lines, nil
}

func (e *edition) linked(file *sourceFile, pieces []piece) []piece {
	var result []piece
	offset, uses := 0, e.usesIn(file)
	for _, p := range pieces {
		if symbol := uses[offset]; symbol != nil && p.text != "" {
			p.href = e.symbolPath(symbol)
		}
		offset += len(p.text)
		if p.class != "c" || !strings.Contains(p.text, ".go") {
			result = append(result, p)
			continue
		}
		// A package's doc.go lists its files in reading order.
		for word := range strings.SplitAfterSeq(p.text, " ") {
			name := strings.Trim(word, " \t,.:;()")
			if neighbour := path.Join(path.Dir(file.path), name); e.sources[neighbour] != nil {
				before, after, _ := strings.Cut(word, name)
				result = append(result, piece{text: before, class: "c"}, piece{text: name, href: e.sourcePath(neighbour, 0)})
				word = after
			}
			result = append(result, piece{text: word, class: "c"})
		}
	}
	return result
}
