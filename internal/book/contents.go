package book

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// chapterGroup is a part of the book, or a path through it.
type chapterGroup struct {
	Title, Summary string
	Chapters       []*document
}

// doc finds a page of the manual such as "glossary", or returns nil.
func (e *edition) doc(name string) *document {
	return e.documents["docs/"+string(e.language)+"/"+name+".md"]
}

// arrange reads the contents from docs/LANG/contents.md. There a part is a second-level
// heading with links to chapters below it, and a path is a third-level one.
func (e *edition) arrange() {
	contents := e.doc("contents")
	e.Guides = slices.DeleteFunc([]*document{contents, e.doc("glossary"), e.doc("problems")}, func(d *document) bool { return d == nil })
	e.Manual = slices.DeleteFunc(slices.Clone(e.Docs), func(d *document) bool { return slices.Contains(e.Guides, d) })
	if contents == nil {
		e.Parts = []chapterGroup{{Title: e.Say("Chapters", "본문"), Chapters: e.Chapters}}
		return
	}
	for _, s := range contents.sections {
		chapters := e.chaptersIn(contents, s.blocks...)
		if len(chapters) == 0 {
			continue
		}
		group := chapterGroup{Title: s.Title, Summary: contents.text(s.blocks[1]), Chapters: chapters}
		switch s.level {
		case 2:
			e.Parts = append(e.Parts, group)
		case 3:
			e.Paths = append(e.Paths, group)
		}
	}
}

// chaptersIn follows the links in some nodes of a document that has not been rendered yet.
func (e *edition) chaptersIn(d *document, nodes ...ast.Node) []*document {
	var chapters []*document
	for _, node := range nodes {
		n, isLink := node.(*ast.Link)
		if !isLink {
			chapters = append(chapters, e.chaptersIn(d, children(node)...)...)
			continue
		}
		file, _, _ := strings.Cut(string(n.Destination), "#")
		if target := e.documents[path.Join(path.Dir(d.file), file)]; slices.Contains(e.Chapters, target) {
			chapters = append(chapters, target)
		}
	}
	return chapters
}

// detour is where a path goes on, when that is not the book's next chapter.
type detour struct {
	Title string
	Next  *document
}

func (e *edition) detours(chapter, next *document) []detour {
	var detours []detour
	for _, p := range e.Paths {
		i := slices.Index(p.Chapters, chapter)
		if i >= 0 && i+1 < len(p.Chapters) && p.Chapters[i+1] != next {
			detours = append(detours, detour{Title: p.Title, Next: p.Chapters[i+1]})
		}
	}
	return detours
}
