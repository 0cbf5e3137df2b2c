package book

import (
	"bytes"
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// newMarkdown lets HTML through, since it reads only the binary's own pages.
func newMarkdown() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParserOptions(parser.WithParagraphTransformers(util.Prioritized(tables{}, 200))),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(&markup{}, 100))),
	)
}

// markup is a node that writes HTML before and after its children.
type markup struct {
	ast.BaseBlock
	before, after string
}

var kindMarkup = ast.NewNodeKind("Markup")

func (m *markup) Kind() ast.NodeKind            { return kindMarkup }
func (m *markup) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

func (*markup) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindMarkup, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		tags := node.(*markup).after
		if entering {
			tags = node.(*markup).before
		}
		_, err := w.WriteString(tags)
		return ast.WalkContinue, err
	})
}

// replace puts HTML in a node's place.
func replace(node ast.Node, html string) {
	node.Parent().ReplaceChild(node.Parent(), node, &markup{before: html})
}

// wrap puts HTML around a node.
func wrap(node ast.Node, before, after string) {
	wrapper := &markup{before: before, after: after}
	node.Parent().ReplaceChild(node.Parent(), node, wrapper)
	wrapper.AppendChild(wrapper, node)
}

// tables reads tables whose rows begin and end with a bar. goldmark's extension
// package has them too, but it compiles its patterns when the process starts,
// which every broker and every tool would pay for.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines().Sliced(0, paragraph.Lines().Len())
	if len(lines) < 2 || source[lines[0].Start] != '|' || len(bytes.Trim(lines[1].Value(source), "|-: \r\n")) > 0 {
		return
	}
	titles, rules := cells(source, lines[0]), cells(source, lines[1])
	class := "table"
	if len(titles) > 2 {
		class += " stacks"
	}
	table := &markup{before: `<div class="` + class + `"><table>`, after: "</table></div>\n"}
	plain := strings.NewReplacer("`", "", "<br>", ", ", "*", "")
	for i, line := range lines {
		if i == 1 {
			continue
		}
		tag := "td"
		if i == 0 {
			tag = "th"
		}
		row := &markup{before: "<tr>", after: "</tr>\n"}
		for column, content := range cells(source, line) {
			opening := "<" + tag
			if column < len(rules) && bytes.HasSuffix(rules[column].Value(source), []byte(":")) {
				opening += ` class="right"`
			}
			if i > 0 && column > 0 && column < len(titles) { // for a screen too narrow for the row of titles
				opening += ` data-title="` + template.HTMLEscapeString(plain.Replace(string(titles[column].Value(source)))) + `"`
			}
			cell := &markup{before: opening + ">", after: "</" + tag + ">"}
			cell.Lines().Append(content)
			row.AppendChild(row, cell)
		}
		table.AppendChild(table, row)
	}
	paragraph.Parent().ReplaceChild(paragraph.Parent(), paragraph, table)
}

func cells(source []byte, line text.Segment) []text.Segment {
	var found []text.Segment
	start := line.Start + 1
	for i := start; i < line.Stop; i++ {
		if source[i] == '|' && source[i-1] != '\\' {
			cell := text.NewSegment(start, i)
			cell = cell.TrimLeftSpace(source)
			found, start = append(found, cell.TrimRightSpace(source)), i+1
		}
	}
	return found
}
