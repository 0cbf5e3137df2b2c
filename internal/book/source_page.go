package book

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"glassbroker/internal/source"
)

type sourcePage struct {
	Folder, Name string
	FolderPath   string
	Chapters     []link // that explain the file, or else its folder
	OfFolder     bool
	Lines        []line
}

func (e *edition) sourcePage(h here, file *sourceFile) (sourcePage, error) {
	lines, err := e.highlightFile(h, file, true)
	if err != nil {
		return sourcePage{}, err
	}
	folder := path.Dir(file.path)
	page := sourcePage{
		Folder: folder, Name: path.Base(file.path), Lines: lines,
		FolderPath: string(e.language) + "/source/index.html#" + folderAnchor(folder),
	}
	page.Chapters = e.quoting(func(s *snippet) bool { return s.file == file })
	for _, symbol := range file.symbols {
		explained := e.explaining(symbol)
		lines[symbol.First-1].Explained = merge(lines[symbol.First-1].Explained, explained)
		page.Chapters = merge(page.Chapters, explained)
	}
	var lab int
	if _, err := fmt.Sscanf(file.path, "labs/%d-", &lab); err == nil {
		page.Chapters = merge(page.Chapters, e.chapterLinks(lab))
	}
	if len(page.Chapters) == 0 {
		page.Chapters, page.OfFolder = e.folderChapters(folder), true
	}
	slices.SortFunc(page.Chapters, func(a, b link) int { return cmp.Compare(a.Path, b.Path) })
	return page, nil
}

// explaining finds the chapters that quote a declaration by name, and those whose lab its
// comment names, if their prose names it too.
func (e *edition) explaining(symbol *source.Symbol) []link {
	links := e.quoting(func(s *snippet) bool {
		return s.symbol == symbol || s.file.path == symbol.File && s.first <= symbol.Line && symbol.Line <= s.last
	})
	for _, number := range labsIn(symbol.Comment) {
		chapter := e.chapter(number)
		if chapter == nil {
			continue
		}
		for _, s := range chapter.sections {
			if slices.ContainsFunc(strings.Fields(s.code), func(word string) bool { return isCalled(symbol, word) }) {
				links = merge(links, []link{{chapter.Title, chapter.Path + "#" + s.Anchor}})
			}
		}
	}
	return links
}

func (e *edition) folderChapters(folder string) []link {
	return e.quoting(func(s *snippet) bool { return path.Dir(s.file.path) == strings.TrimSuffix(folder, "/testdata") })
}

// quoting leads to the first wanted snippet of each chapter.
func (e *edition) quoting(wanted func(*snippet) bool) []link {
	var links []link
	for _, chapter := range e.Chapters {
		if i := slices.IndexFunc(chapter.snippets, wanted); i >= 0 {
			links = append(links, link{chapter.Title, chapter.Path + "#" + chapter.snippets[i].anchor})
		}
	}
	return links
}

func (e *edition) chapterLinks(numbers ...int) []link {
	var links []link
	for _, number := range numbers {
		if chapter := e.chapter(number); chapter != nil {
			links = append(links, link{chapter.Title, chapter.Path})
		}
	}
	return links
}

// merge adds the links whose text is new.
func merge(links, more []link) []link {
	for _, candidate := range more {
		if !slices.ContainsFunc(links, func(l link) bool { return l.Text == candidate.Text }) {
			links = append(links, candidate)
		}
	}
	return links
}

// labsIn reads "Lab 12." and "Labs 7, 8 and 9." in a comment.
func labsIn(comment string) []int {
	var labs []int
	listing := false
	for word := range strings.FieldsSeq(comment) {
		if number, err := strconv.Atoi(strings.TrimRight(word, ",.")); listing && err == nil {
			labs, listing = append(labs, number), !strings.HasSuffix(word, ".")
		} else {
			listing = word == "Lab" || word == "Labs" || listing && word == "and"
		}
	}
	return labs
}

// folder is a part of the list of source files.
type folder struct {
	Name, Anchor, Summary string
	Files, Tests          []link
	Chapters              []link
}

func (e *edition) folders() []*folder {
	var folders []*folder
	byName := map[string]*folder{}
	for _, file := range e.paths {
		name := path.Dir(file)
		f := byName[groupOf(name)]
		if f == nil {
			f = &folder{Name: groupOf(name), Anchor: folderAnchor(name), Chapters: e.folderChapters(name)}
			folders, byName[f.Name] = append(folders, f), f
		}
		entry := link{strings.TrimPrefix(file, f.Name+"/"), e.sourcePath(file, 0)}
		switch {
		case strings.HasSuffix(file, "_test.go") || path.Base(name) == "testdata":
			f.Tests = append(f.Tests, entry)
		case entry.Text == "doc.go":
			f.Files = slices.Insert(f.Files, 0, entry)
		default:
			f.Files = append(f.Files, entry)
		}
		if strings.HasPrefix(e.sources[file].text, "// Package ") {
			comment, _, _ := strings.Cut(e.textOf(e.sources[file]), "\npackage ")
			paragraph, _, _ := strings.Cut(comment, "\n//\n")
			f.Summary = strings.ReplaceAll(paragraph, "// ", "")
		}
	}
	slices.SortFunc(folders, func(a, b *folder) int { return cmp.Compare(a.Name, b.Name) })
	return folders
}

// groupOf lists the labs together, and transcripts with their package.
func groupOf(folder string) string {
	if strings.HasPrefix(folder, "labs/") {
		return "labs"
	}
	return strings.TrimSuffix(folder, "/testdata")
}

func folderAnchor(folder string) string { return strings.ReplaceAll(groupOf(folder), "/", "-") }
