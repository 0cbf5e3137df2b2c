package book

import (
	"bytes"
	"html"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"glassbroker/internal/source"
)

// document is a chapter or a page of the manual.
type document struct {
	Path, Title string
	Number      int // of a chapter

	file     string
	markdown []byte
	tree     ast.Node
	sections []*section // the first begins with the title
	snippets []*snippet
}

// section is a heading and what follows it, up to the next heading of any level.
type section struct {
	Title, Anchor string
	level         int
	blocks        []ast.Node
	prose         string
	code          string // the part of it that is set as code
	hasSnippets   bool
	names         []string // of a term in the glossary, or the messages of a problem
}

func (e *edition) read(file string, markdown []byte) *document {
	d := &document{file: file, markdown: markdown, tree: newMarkdown().Parser().Parse(text.NewReader(markdown))}
	if folder, isChapter := strings.CutPrefix(path.Dir(file), "chapters/"); isChapter {
		digits, _, _ := strings.Cut(folder, "-")
		d.Number, _ = strconv.Atoi(digits) // every folder begins with its number
		d.Path = ChapterPath(string(e.language), folder)
	} else {
		d.Path = string(e.language) + "/docs/" + strings.TrimSuffix(path.Base(file), ".md") + ".html"
	}

	var titles []string
	for _, block := range children(d.tree) {
		heading, isHeading := block.(*ast.Heading)
		if isHeading {
			d.sections = append(d.sections, &section{Title: d.text(heading), level: heading.Level})
			titles = append(titles, string(heading.Lines().Value(markdown)))
		}
		if len(d.sections) == 0 || d.isNavigation(block) {
			d.tree.RemoveChild(d.tree, block)
			continue
		}
		current := d.sections[len(d.sections)-1]
		current.blocks = append(current.blocks, block)
		if s := e.snippetAt(d, block); s != nil {
			d.snippets, current.hasSnippets = append(d.snippets, s), true
		}
	}
	for i, anchor := range source.Anchors(titles) {
		s := d.sections[i]
		s.Anchor = anchor
		s.blocks[0].SetAttributeString("id", anchor)
		for _, block := range s.blocks[1:] {
			if !slices.ContainsFunc(d.snippets, func(s *snippet) bool { return block == s.block || block == s.caption }) {
				s.prose += " " + d.text(block)
				s.code += d.code(block)
			}
		}
		s.prose = strings.Join(strings.Fields(s.prose), " ")
	}
	if len(d.sections) > 0 {
		d.Title = d.sections[0].Title
	}
	return d
}

// isNavigation finds the line of links that serves readers of the plain Markdown.
func (d *document) isNavigation(block ast.Node) bool {
	first, isLink := block.FirstChild().(*ast.Link)
	return isLink && len(d.sections) == 1 && slices.Contains([]string{"English", "한국어"}, d.text(first))
}

// Sections are the parts that the contents list.
func (d *document) Sections() []*section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return s.level != 2 })
}

// Name is a chapter's title without its number.
func (d *document) Name() string { return strings.TrimPrefix(d.Title, strconv.Itoa(d.Number)+". ") }

// Question is the heading that a chapter opens with.
func (d *document) Question() string {
	if sections := d.Sections(); len(sections) > 0 {
		return sections[0].Title
	}
	return ""
}

// text is a node's words without their markup.
func (d *document) text(node ast.Node) string {
	var words bytes.Buffer
	switch n := node.(type) {
	case *ast.Text:
		words.Write(n.Value(d.markdown))
		if n.SoftLineBreak() || n.HardLineBreak() {
			words.WriteByte(' ')
		}
	case *ast.Image:
		return ""
	case *ast.RawHTML:
		words.WriteByte(' ')
	case *ast.FencedCodeBlock:
		words.Write(n.Lines().Value(d.markdown))
	case *ast.HTMLBlock:
		for piece := range bytes.SplitSeq(n.Lines().Value(d.markdown), []byte("<")) {
			_, afterTag, _ := bytes.Cut(piece, []byte(">"))
			words.WriteString(html.UnescapeString(string(afterTag)))
		}
	}
	for _, child := range children(node) {
		words.WriteString(d.text(child))
		if child.Type() == ast.TypeBlock {
			words.WriteByte(' ')
		}
	}
	return words.String()
}

func (d *document) code(node ast.Node) string {
	if node.Kind() == ast.KindCodeSpan {
		return " " + d.text(node)
	}
	code := ""
	for _, child := range children(node) {
		code += d.code(child)
	}
	return code
}

// children is a copy, so the tree may change while it is walked.
func children(node ast.Node) []ast.Node {
	var nodes []ast.Node
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, child)
	}
	return nodes
}
