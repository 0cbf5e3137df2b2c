// Package book turns the chapters, the docs and the source into web pages.
//
// A book is a map from paths to files. `glass book` serves it and `glass book
// --write` saves it, so the two cannot differ. Every link is relative.
//
//	index.html                      chooses a language
//	LANG/index.html                 the cover
//	LANG/12-replication.html        a chapter
//	LANG/docs/commands.html         a page of the manual
//	LANG/settings.html              the index of settings
//	LANG/core.html                  the core, as a reading list
//	LANG/source/index.html          the list of source files
//	LANG/source/broker/node.go.html a source file, at #L41 or #L41-L60
//	LANG/search.js                  what the search looks through
//
// The same binary is the broker, so nothing here runs before the first request:
// no package-level pattern, template or lexer, and no import that builds many.
package book

import (
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"

	"glassbroker/internal/source"
	"glassbroker/internal/web"
)

//go:embed assets templates
var own embed.FS

// ChapterPath is the page of a chapter such as 12-replication, from the book's root.
func ChapterPath(language, folder string) string { return language + "/" + folder + ".html" }

// SourcePath is the page of a source file at one line, or at its top for line 0.
func SourcePath(language, file string, line int) string {
	page := language + "/source/" + file + ".html"
	if line > 0 {
		page += fmt.Sprintf("#L%d", line)
	}
	return page
}

// book does not change once open has returned it.
type book struct {
	pages     map[string]func() ([]byte, error)
	templates *template.Template
	lexers    lexers
	editions  map[string]*edition

	files   fs.FS
	core    []stage
	sources map[string]*sourceFile
	paths   []string // of the sources, in order
	index   *source.Index
	readers struct{ broker, quotas, clients *source.Readers } // of settings
}

func open(files fs.FS) (*book, error) {
	b := &book{files: files, editions: map[string]*edition{}, pages: map[string]func() ([]byte, error){}, lexers: newLexers(), sources: map[string]*sourceFile{}}
	var err error
	if b.templates, err = template.ParseFS(own, "templates/*.html"); err != nil {
		return nil, err
	}
	for _, tree := range []fs.FS{web.Assets, own, files} {
		if err := b.take(tree); err != nil {
			return nil, err
		}
	}
	if b.index, err = source.NewIndex(files, b.paths); err != nil {
		return nil, err
	}
	for _, symbol := range b.index.Symbols {
		b.sources[symbol.File].symbols = append(b.sources[symbol.File].symbols, symbol)
	}
	if b.core, err = readCore(files); err != nil {
		return nil, err
	}
	b.readers.broker, b.readers.quotas = b.index.Readers("broker/config", "broker/security"), b.index.Readers("broker/quotas")
	b.readers.clients = b.index.Readers("client/pollloop", "client/sender", "internal/tools/consoleproducer", "internal/cli")
	for _, language := range []string{"en", "ko"} {
		if err := b.addEdition(files, language); err != nil {
			return nil, err
		}
	}
	b.pages["index.html"] = func() ([]byte, error) { return b.execute("door.html", nil) }
	return b, nil
}

// take publishes a tree's assets and pictures as they are, and keeps its source files.
func (b *book) take(tree fs.FS) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		switch top, _, _ := strings.Cut(name, "/"); top {
		case "templates":
		case "assets", "chapters", "docs":
			if path.Ext(name) != ".md" {
				b.pages[name] = func() ([]byte, error) { return fs.ReadFile(tree, name) }
			}
		default:
			text, err := fs.ReadFile(tree, name)
			if err != nil {
				return err
			}
			b.sources[name], b.paths = &sourceFile{path: name, text: string(text)}, append(b.paths, name)
		}
		return nil
	})
}
