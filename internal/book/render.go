package book

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"glassbroker/internal/source"
)

type documentPage struct {
	*document
	Body           template.HTML
	Previous, Next *document
	Detours        []detour
}

// render makes HTML of a document, with its links, code and names leading into the book.
func (e *edition) render(d *document) (template.HTML, error) {
	for _, s := range d.snippets {
		figure, err := e.figure(here(d.Path), s)
		if err != nil {
			return "", err
		}
		d.tree.RemoveChild(d.tree, s.caption)
		replace(s.block, figure)
	}
	for _, s := range d.sections {
		for _, block := range s.blocks[1:] {
			if block.Parent() == nil {
				continue // it has become a figure
			}
			if err := e.rewrite(d, s, block); err != nil {
				return "", err
			}
		}
	}
	var body strings.Builder
	err := newMarkdown().Renderer().Render(&body, d.markdown, d.tree)
	return template.HTML(body.String()), err
}

func (e *edition) figure(h here, s *snippet) (string, error) {
	lines, err := e.highlightFile(h, s.file, false)
	if err != nil {
		return "", err
	}
	lines = lines[s.first-1 : s.last]
	margin := lines[0].Indent
	for i := range lines {
		lines[i].Indent = max(0, lines[i].Indent-margin)
	}
	figure, err := e.execute("snippet.html", map[string]any{
		"Anchor": s.anchor, "File": s.file.path, "Name": s.name(), "Lines": lines,
		"Href": h.To(e.rangePath(s.file.path, s.first, s.last)), "Hint": e.Say("Whole file", "파일 전체"),
	})
	return string(figure), err
}

// name is the declaration that a snippet is from, which a few lines out of its middle do not say.
func (s *snippet) name() string {
	if s.symbol == nil {
		return ""
	}
	_, name, _ := strings.Cut(fullName(s.symbol), ".")
	return name
}

func (e *edition) block(kind, code string) (string, error) {
	pieces, err := e.lexers.split(kind, code)
	var coloured strings.Builder
	for _, p := range pieces {
		coloured.WriteString(p.html())
	}
	return fmt.Sprintf(`<div class="block" data-kind="%s"><pre tabindex="0"><code>%s</code></pre></div>`, html.EscapeString(kind), &coloured), err
}

// measure gives a diagram the size at which its labels are as large as the text.
// The page shrinks it to fit, and assets/zoom.js does not.
func (e *edition) measure(image *ast.Image, file string) {
	const scale = 1.2
	drawing, _ := fs.ReadFile(e.files, file) // a missing picture has no size
	_, box, _ := strings.Cut(string(drawing), `viewBox="`)
	var left, top, width, height float64
	if _, err := fmt.Sscanf(box, "%f %f %f %f", &left, &top, &width, &height); err == nil {
		image.SetAttributeString("width", fmt.Sprintf("%.0f", width*scale))
		image.SetAttributeString("height", fmt.Sprintf("%.0f", height*scale))
	}
}

// rewrite changes the code, pictures and links in one block of a section.
func (e *edition) rewrite(d *document, s *section, node ast.Node) error {
	h := here(d.Path)
	anchor := func(class, target string) string {
		return fmt.Sprintf(`<a class="%s" href="%s">`, class, html.EscapeString(h.To(target)))
	}
	switch n := node.(type) {
	case *ast.FencedCodeBlock:
		kind, code := string(n.Language(d.markdown)), string(n.Lines().Value(d.markdown))
		block, err := e.block(kind, code)
		if err != nil {
			return err
		}
		aside := ""
		if kind == "sh" && slices.Contains(e.Chapters, d) {
			aside, err = e.withoutCheckout(h, code)
		}
		replace(n, block+aside)
		return err
	case *ast.Image:
		picture := path.Join(path.Dir(d.file), string(n.Destination))
		n.Destination = []byte(h.To(picture))
		e.measure(n, picture)
		wrap(n, anchor("picture", picture), "</a>")
	case *ast.Link:
		e.relink(d, n)
	case *ast.CodeSpan:
		name := d.text(n)
		setting, _, _ := strings.Cut(name, "=")
		if row := e.settingRows[setting]; row != "" {
			wrap(n, anchor("name", string(e.language)+"/settings.html#"+row), "</a>")
		} else if symbol := e.named(d, s, name); symbol != nil {
			wrap(n, anchor("name", e.symbolPath(symbol)), "</a>")
		} else if e.sources[name] != nil {
			wrap(n, anchor("name", e.sourcePath(name, 0)), "</a>")
		} else if _, inTable := n.Parent().(*markup); inTable && strings.Contains(name, `\|`) {
			replace(n, "<code>"+html.EscapeString(strings.ReplaceAll(name, `\|`, "|"))+"</code>")
		}
	default:
		for _, child := range children(node) {
			if err := e.rewrite(d, s, child); err != nil {
				return err
			}
		}
	}
	return nil
}

// relink turns a link between files of the repository into one between pages.
// A file that the binary does not carry leaves only the link's words.
func (e *edition) relink(d *document, n *ast.Link) {
	address, err := url.Parse(string(n.Destination))
	if err != nil || address.Scheme != "" || address.Path == "" {
		return
	}
	file, target := path.Join(path.Dir(d.file), address.Path), ""
	switch {
	case e.documents[file] != nil:
		target = e.documents[file].Path
	case e.pages[file] != nil:
		target = file
	case e.sources[file] != nil:
		target = e.sourcePath(file, 0)
		for _, symbol := range e.sources[file].symbols {
			if address.Fragment == "" && isCalled(symbol, d.text(n)) {
				target = e.symbolPath(symbol)
			}
		}
	case slices.ContainsFunc(e.paths, func(name string) bool { return path.Dir(name) == file }):
		target = string(e.language) + "/source/index.html#" + folderAnchor(file)
	default:
		for _, child := range children(n) {
			n.Parent().InsertBefore(n.Parent(), n, child)
		}
		n.Parent().RemoveChild(n.Parent(), n)
		return
	}
	if address.Fragment != "" {
		target += "#" + address.Fragment
	}
	n.Destination = []byte(here(d.Path).To(target))
}

// named finds the declaration that the prose means. A bare name may be Kafka's
// own, so it counts only among the snippets, and only for a function that has no
// namesake where they come from.
func (e *edition) named(d *document, s *section, name string) *source.Symbol {
	if symbol := cmp.Or(e.index.Named[name], e.index.Named["internal/"+name]); symbol != nil || !s.hasSnippets {
		return symbol
	}
	var inFiles, inFolders []*source.Symbol
	for _, symbol := range e.index.Symbols {
		if !isCalled(symbol, name) {
			continue
		}
		if slices.ContainsFunc(d.snippets, func(s *snippet) bool { return s.file.path == symbol.File }) {
			inFiles = append(inFiles, symbol)
		}
		if slices.ContainsFunc(d.snippets, func(s *snippet) bool { return path.Dir(s.file.path) == path.Dir(symbol.File) }) {
			inFolders = append(inFolders, symbol)
		}
	}
	for _, found := range [][]*source.Symbol{inFiles, inFolders} {
		if len(found) == 1 && found[0].IsFunction {
			return found[0]
		}
	}
	return nil
}

func isCalled(symbol *source.Symbol, name string) bool {
	return strings.HasSuffix("."+fullName(symbol), "."+name)
}
