package book

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"glassbroker/internal/source"
)

// snippet is a block of code that a document quotes from the source.
type snippet struct {
	anchor         string // the same in both languages
	block, caption ast.Node
	file           *sourceFile
	symbol         *source.Symbol // nil if a file was quoted
	first, last    int            // its lines in the file
}

// snippetAt reads what `make chapters` writes: a comment, the code, and a link to its file.
func (e *edition) snippetAt(d *document, node ast.Node) *snippet {
	comment, isHTML := node.(*ast.HTMLBlock)
	block, isCode := node.NextSibling().(*ast.FencedCodeBlock)
	if !isHTML || !isCode {
		return nil
	}
	var name string
	if _, err := fmt.Sscanf(string(comment.Lines().Value(d.markdown)), "<!-- snippet: %s", &name); err != nil {
		return nil
	}
	s := &snippet{anchor: fmt.Sprint("snippet-", len(d.snippets)+1), block: block, caption: block.NextSibling(), file: e.sources[name], symbol: e.index.Named[name]}
	from := 0
	if s.symbol != nil {
		s.file, s.first, s.last = e.sources[s.symbol.File], s.symbol.First, s.symbol.Last
		from = s.symbol.First - 1
	}
	if s.file == nil {
		return nil
	}
	// A quote that is not found has been edited since, and its declaration is shown as it is now.
	quoted := trimmedLines(string(block.Lines().Value(d.markdown)))
	for _, text := range []string{e.textOf(s.file), s.file.text} {
		if at := findLines(trimmedLines(text), quoted, from); at >= 0 {
			s.first, s.last = at+1, at+len(quoted)
			break
		}
	}
	if s.first == 0 {
		return nil
	}
	return s
}

// findLines looks from one line to the end, and then from the top. It returns -1 if they are not there.
func findLines(lines, quoted []string, from int) int {
	for i := range lines {
		if at := (from + i) % len(lines); slices.Equal(lines[at:min(at+len(quoted), len(lines))], quoted) {
			return at
		}
	}
	return -1
}

func trimmedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// rangePath is the page of a source file with some lines marked.
func (e *edition) rangePath(file string, first, last int) string {
	return fmt.Sprintf("%s-L%d", e.sourcePath(file, first), last)
}

// symbolPath marks a declaration with its comment.
func (e *edition) symbolPath(symbol *source.Symbol) string {
	return e.rangePath(symbol.File, symbol.First, symbol.Last)
}

// beside is the first piece of source that a document quotes.
func (e *edition) beside(d *document) string {
	if len(d.snippets) == 0 {
		return ""
	}
	return e.rangePath(d.snippets[0].file.path, d.snippets[0].first, d.snippets[0].last)
}

// fullName is pollloop.Consumer.Poll for client/pollloop.Consumer.Poll.
func fullName(symbol *source.Symbol) string { return path.Base(symbol.Name) }
