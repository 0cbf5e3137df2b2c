package book

import (
	"cmp"
	_ "embed" // for the spellings
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// spellings has a line for each term, with the ways in which people write it.
// Searching for any of them finds them all.
//
//go:embed spellings.txt
var spellings string

// entry is one thing that a search can find. assets/search.js does the searching.
type entry struct {
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Where string `json:"where"`
	Path  string `json:"path"` // from the edition's folder
	Text  string `json:"text"`
}

// searchIndex is a script, not JSON, because a page opened from a disk may not fetch.
func (e *edition) searchIndex() ([]byte, error) {
	var entries []entry
	add := func(kind, title, where, target, text string) {
		entries = append(entries, entry{kind, title, where, strings.TrimPrefix(target, string(e.language)+"/"), strings.Join(strings.Fields(text), " ")})
	}
	for _, d := range slices.Concat(e.Chapters, e.Docs) {
		kind := "doc"
		if slices.Contains(e.Chapters, d) {
			kind = "chapter"
		}
		for i, s := range d.sections {
			if i == 0 {
				add(kind, d.Title, "", d.Path, cmp.Or(s.prose, d.Question()))
			} else {
				add(kind, s.Title, d.Title, d.Path+"#"+s.Anchor, s.prose)
			}
		}
	}
	for _, group := range e.settings {
		for _, row := range group.Rows {
			add("setting", strings.Join(row.Names, ", "), group.Title, "settings.html#"+row.ID, row.Meaning)
		}
		for _, name := range group.Idle {
			add("idle", name, group.Title, "settings.html#"+name, "")
		}
	}
	for _, symbol := range e.index.Symbols {
		if symbol.IsFunction || symbol.IsType {
			add("code", fullName(symbol), symbol.File, e.symbolPath(symbol), symbol.Comment)
		}
	}
	for _, file := range e.paths {
		add("code", file, "", e.sourcePath(file, 0), "")
	}
	var terms [][]string
	for row := range strings.Lines(spellings) {
		terms = append(terms, strings.Fields(row))
	}
	data, err := json.Marshal(map[string]any{"entries": entries, "spellings": terms})
	return fmt.Appendf(nil, "document.dispatchEvent(new CustomEvent(\"search-index\", { detail: %s }));\n", data), err
}
