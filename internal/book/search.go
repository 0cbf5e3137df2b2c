package book

import (
	"cmp"
	_ "embed" // for the spellings and the subjects
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// spellings has a line for each term, with the ways in which people write it.
// Searching for any of them finds them all.
//
//go:embed spellings.txt
var spellings string

// subjects has a line for a chapter, with what people look for in it that the glossary has no heading for.
//
//go:embed subjects.txt
var subjects string

// entry is one thing that a search can find. assets/ranking.js does the searching.
type entry struct {
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Where string `json:"where"`
	Path  string `json:"path"` // from the edition's folder
	Text  string `json:"text"`

	// Names put the entry first, whatever the prose says. They are the terms that a chapter
	// owns, the term that the glossary defines, or the messages that show a problem.
	Names []string `json:"names,omitempty"`
}

// searchIndex returns a script, not JSON, because a page opened from a disk may not fetch.
func (e *edition) searchIndex() ([]byte, error) {
	entries := slices.Concat(e.chapterEntries(), e.manualEntries(), e.settingEntries(), e.codeEntries())
	for i := range entries {
		entries[i].Path = strings.TrimPrefix(entries[i].Path, string(e.language)+"/")
		entries[i].Text = strings.Join(strings.Fields(entries[i].Text), " ")
	}
	var terms [][]string
	for row := range strings.Lines(spellings) {
		terms = append(terms, strings.Fields(row))
	}
	data, err := json.Marshal(map[string]any{"entries": entries, "spellings": terms})
	return fmt.Appendf(nil, "document.dispatchEvent(new CustomEvent(\"search-index\", { detail: %s }));\n", data), err
}

// sectionEntries has an entry for each of a document's sections, in their order.
func sectionEntries(kind string, d *document) []entry {
	var entries []entry
	for i, s := range d.sections {
		if i == 0 {
			entries = append(entries, entry{Kind: kind, Title: d.Title, Path: d.Path, Text: cmp.Or(s.prose, d.Question())})
		} else {
			entries = append(entries, entry{Kind: kind, Title: s.Title, Where: d.Title, Path: d.Path + "#" + s.Anchor, Text: s.prose})
		}
	}
	return entries
}

func (e *edition) chapterEntries() []entry {
	var entries []entry
	for _, chapter := range e.Chapters {
		own := sectionEntries("chapter", chapter)
		own[0].Names = slices.Concat([]string{chapter.Name()}, e.terms[chapter], subjectsOf(chapter))
		entries = append(entries, own...)
	}
	return entries
}

func subjectsOf(chapter *document) []string {
	for row := range strings.Lines(subjects) {
		if list, found := strings.CutPrefix(strings.TrimSpace(row), path.Base(path.Dir(chapter.file))+": "); found {
			return strings.Split(list, ", ")
		}
	}
	return nil
}

// readGlossary gives each term to the chapter that its entry links to last.
func (e *edition) readGlossary() {
	e.terms = map[*document][]string{}
	glossary := e.doc("glossary")
	if glossary == nil {
		return
	}
	for _, s := range glossary.sections {
		chapters := e.chaptersIn(glossary, s.blocks...)
		if s.level != 3 || len(chapters) == 0 {
			continue
		}
		s.names = []string{s.Title}
		if english, given := s.blocks[1].FirstChild().(*ast.Emphasis); given {
			s.names = append(s.names, strings.TrimSuffix(glossary.text(english), "."))
		}
		owner := chapters[len(chapters)-1]
		e.terms[owner] = append(e.terms[owner], s.names...)
	}
}

// readProblems takes each problem's messages from the block below its heading.
func (e *edition) readProblems() {
	problems := e.doc("problems")
	if problems == nil {
		return
	}
	for _, s := range problems.sections {
		if block, isCode := s.blocks[0].NextSibling().(*ast.FencedCodeBlock); isCode {
			s.names = trimmedLines(string(block.Lines().Value(problems.markdown)))
		}
	}
}

func (e *edition) manualEntries() []entry {
	kinds := map[*document]string{e.doc("glossary"): "term", e.doc("problems"): "problem"}
	var entries []entry
	for _, d := range e.Docs {
		own := sectionEntries("doc", d)
		for i, s := range d.sections {
			if s.names != nil {
				own[i].Kind, own[i].Where, own[i].Names = kinds[d], "", s.names
			}
		}
		entries = append(entries, own...)
	}
	return entries
}

func (e *edition) settingEntries() []entry {
	var entries []entry
	for _, group := range e.settings {
		for _, row := range group.Rows {
			entries = append(entries, entry{Kind: "setting", Title: strings.Join(row.Names, ", "), Where: group.Title, Path: "settings.html#" + row.ID, Text: row.Meaning})
		}
		for _, name := range group.Idle {
			entries = append(entries, entry{Kind: "idle", Title: name, Where: group.Title, Path: "settings.html#" + name})
		}
	}
	return entries
}

// codeEntries has the comments as this edition shows them.
func (e *edition) codeEntries() []entry {
	var entries []entry
	for _, name := range e.paths {
		entries = append(entries, entry{Kind: "code", Title: name, Path: e.sourcePath(name, 0)})
		lines := trimmedLines(e.textOf(e.sources[name]))
		for _, symbol := range e.sources[name].symbols {
			if !symbol.IsFunction && !symbol.IsType {
				continue
			}
			comment := ""
			for _, line := range lines[symbol.First-1 : symbol.Line-1] {
				comment += strings.TrimPrefix(line, "//")
			}
			entries = append(entries, entry{Kind: "code", Title: fullName(symbol), Where: name, Path: e.symbolPath(symbol), Text: comment})
		}
	}
	return entries
}
