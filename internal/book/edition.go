package book

import (
	"bytes"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// language is "en" or "ko".
type language string

// Say picks the text in this language.
func (l language) Say(english, korean string) string {
	if l == "ko" {
		return korean
	}
	return english
}

// edition is the book in one language.
type edition struct {
	*book
	language
	Chapters, Docs []*document
	documents      map[string]*document // by their Markdown file
	Parts, Paths   []chapterGroup
	Guides, Manual []*document            // the Docs that serve for looking up, and the rest
	terms          map[*document][]string // of the glossary, by the chapter that owns them
	settings       []settingGroup
	settingRows    map[string]string // a setting's name, to the id of its row
}

func (b *book) addEdition(files fs.FS, code string) error {
	e := &edition{book: b, language: language(code), documents: map[string]*document{}}
	b.editions[code] = e
	var err error
	if e.Chapters, err = e.readAll(files, "chapters/*/"+code+".md"); err != nil {
		return err
	}
	if e.Docs, err = e.readAll(files, "docs/"+code+"/*.md"); err != nil {
		return err
	}
	e.arrange()
	e.readGlossary()
	e.readProblems()
	e.indexSettings()

	for _, shelf := range [][]*document{e.Chapters, e.Guides, e.Manual} {
		for i, d := range shelf {
			// Rendering rewrites the document's tree, so it happens once.
			body := sync.OnceValues(func() (template.HTML, error) { return e.render(d) })
			e.add(d.Path, d.Title, "document.html", func(v *view) (err error) {
				page := documentPage{document: d}
				if i > 0 {
					page.Previous = shelf[i-1]
				}
				if i+1 < len(shelf) {
					page.Next = shelf[i+1]
				}
				page.Detours = e.detours(d, page.Next)
				page.Body, err = body()
				v.Page, v.Sections, v.Beside = page, d.Sections(), e.beside(d)
				return err
			})
		}
	}
	for _, name := range b.paths {
		e.add(e.sourcePath(name, 0), name, "source.html", func(v *view) (err error) {
			v.Stop = e.stopAt(name)
			v.Page, err = e.sourcePage(v.here, b.sources[name])
			return err
		})
	}
	e.add(code+"/index.html", e.Say("Contents", "차례"), "cover.html", func(*view) error { return nil })
	e.add(code+"/settings.html", e.Say("Index of settings", "설정 찾아보기"), "settings.html", func(v *view) error {
		v.Page = e.settings
		return nil
	})
	e.add(code+"/source/index.html", e.Say("Source", "소스 코드"), "files.html", func(v *view) error {
		v.Page = e.folders()
		return nil
	})
	e.add(code+"/core.html", e.Say("Reading the core", "핵심 코드 읽기"), "core.html", func(v *view) error {
		v.Page = e.readingList()
		return nil
	})
	b.pages[code+"/search.js"] = sync.OnceValues(e.searchIndex)
	return nil
}

func (e *edition) readAll(files fs.FS, pattern string) ([]*document, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	var documents []*document
	for _, name := range names {
		markdown, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		e.documents[name] = e.read(name, markdown)
		documents = append(documents, e.documents[name])
	}
	return documents, nil
}

// chapter finds a chapter by its number, or returns nil.
func (e *edition) chapter(number int) *document {
	if i := slices.IndexFunc(e.Chapters, func(d *document) bool { return d.Number == number }); i >= 0 {
		return e.Chapters[i]
	}
	return nil
}

func (e *edition) sourcePath(file string, line int) string {
	return SourcePath(string(e.language), file, line)
}

// link leads to a path from the book's root.
type link struct{ Text, Path string }

// here is the path of the page that is being written.
type here string

// To makes a path from the book's root relative to this page.
func (h here) To(target string) string {
	folder, up := path.Dir(string(h)), ""
	for folder != "." && !strings.HasPrefix(target, folder+"/") {
		folder, up = path.Dir(folder), up+"../"
	}
	return up + strings.TrimPrefix(target, folder+"/")
}

// view is what a template sees.
type view struct {
	*edition
	here
	Title, Kind string
	Sections    []*section
	Beside      string // the source that a wide window shows at first
	Stop        *stop  // of a file in the core
	Page        any
	Main        template.HTML
}

func (e *edition) add(name, title, kind string, fill func(*view) error) {
	e.pages[name] = func() ([]byte, error) {
		v := &view{edition: e, here: here(name), Title: title, Kind: strings.TrimSuffix(kind, ".html")}
		if err := fill(v); err != nil {
			return nil, err
		}
		main, err := e.execute(kind, v)
		if err != nil {
			return nil, err
		}
		v.Main = template.HTML(main)
		return e.execute("frame.html", v)
	}
}

func (b *book) execute(name string, data any) ([]byte, error) {
	var page bytes.Buffer
	err := b.templates.ExecuteTemplate(&page, name, data)
	return page.Bytes(), err
}

// Language is the edition's code.
func (v *view) Language() string { return string(v.language) }

// In is the link to a page of this edition.
func (v *view) In(name string) string { return v.To(v.Language() + "/" + name) }

// At reports whether a path is this page's.
func (v *view) At(name string) bool { return name == string(v.here) }

// Twin is the link to this page in the other language.
func (v *view) Twin() string {
	return v.To(v.Say("ko", "en") + strings.TrimPrefix(string(v.here), v.Language()))
}
