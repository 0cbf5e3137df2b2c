package book

import (
	"strings"

	"glassbroker/internal/korean"
	"glassbroker/internal/source"
)

// textOf is a source file as this edition shows it: the same code on the same lines,
// with the comments in its language.
func (e *edition) textOf(file *sourceFile) string {
	catalogue := e.sources[korean.CatalogueOf(file.path)]
	if e.language != "ko" || catalogue == nil {
		return file.text
	}
	return korean.Parse(catalogue.text).Translate(file.path, file.text)
}

// usesIn is the index's Uses of a file, by their offsets in textOf.
func (e *edition) usesIn(file *sourceFile) map[int]*source.Symbol {
	uses, shown := e.index.Uses[file.path], e.textOf(file)
	if shown == file.text {
		return uses
	}
	moved := map[int]*source.Symbol{}
	shownLines := strings.SplitAfter(shown, "\n")
	from, to := 0, 0 // where the line begins in each
	for i, line := range strings.SplitAfter(file.text, "\n") {
		for column := range len(line) {
			if symbol := uses[from+column]; symbol != nil {
				moved[to+column] = symbol
			}
		}
		from += len(line)
		to += len(shownLines[i])
	}
	return moved
}
