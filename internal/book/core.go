package book

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"glassbroker/internal/source"
)

const brokerDoc = "broker/doc.go"

// stage is one line of the order that broker/doc.go gives under "The core".
type stage struct {
	line     int // from 0
	packages []corePackage
}

type corePackage struct {
	folder string
	files  []string // its doc.go, and then those under "Read"
}

func readCore(root fs.FS) ([]stage, error) {
	doc, err := fs.ReadFile(root, brokerDoc)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stages []stage
	heading := ""
	for i, line := range strings.Split(string(doc), "\n") {
		if title, isHeading := strings.CutPrefix(line, "// # "); isHeading {
			heading = title
		}
		if heading != "The core" || !strings.HasPrefix(line, "//\t") {
			continue
		}
		s := stage{line: i}
		_, names := columns(line)
		for name := range strings.SplitSeq(names, ", ") {
			p, err := readPackage(root, strings.TrimSuffix("broker/"+name, "/broker"))
			if err != nil {
				return nil, err
			}
			s.packages = append(s.packages, p)
		}
		stages = append(stages, s)
	}
	return stages, nil
}

func readPackage(root fs.FS, folder string) (corePackage, error) {
	p := corePackage{folder: folder, files: []string{folder + "/doc.go"}}
	listed, err := source.ReadingList(root, folder)
	for _, file := range listed {
		if file.Core {
			p.files = append(p.files, file.File)
		}
	}
	return p, err
}

// columns splits a row of a table in a comment at its first wide gap.
func columns(line string) (left, right string) {
	left, right, _ = strings.Cut(strings.TrimPrefix(line, "//\t"), "  ")
	return left, strings.TrimSpace(right)
}

func (b *book) coreFiles() []string {
	var files []string
	for _, s := range b.core {
		for _, p := range s.packages {
			files = append(files, p.files...)
		}
	}
	return files
}

// stop is a file's place in the reading list.
type stop struct {
	Number, Of     int
	Anchor         string
	Previous, Next link
}

// stopAt returns nil for a file outside the core.
func (e *edition) stopAt(file string) *stop {
	files := e.coreFiles()
	i := slices.Index(files, file)
	if i < 0 {
		return nil
	}
	linkTo := func(i int) link {
		if i < 0 || i == len(files) {
			return link{}
		}
		name := strings.TrimPrefix(files[i], path.Dir(file)+"/")
		return link{strings.TrimPrefix(name, "broker/"), e.sourcePath(files[i], 0)}
	}
	return &stop{Number: i + 1, Of: len(files), Anchor: folderAnchor(path.Dir(file)), Previous: linkTo(i - 1), Next: linkTo(i + 1)}
}

// readingList is what the page of the core shows.
type readingList struct {
	Files, Lines int
	Stages       []listedStage
}

type listedStage struct {
	Title    string
	Packages []listedPackage
}

type listedPackage struct {
	*folder
	First int // the number of its first file
	Read  []listedFile
}

type listedFile struct {
	link
	Purpose string
	Lines   int
}

func (e *edition) readingList() readingList {
	var list readingList
	folders := e.folders()
	for _, s := range e.core {
		title, _ := columns(strings.Split(e.textOf(e.sources[brokerDoc]), "\n")[s.line])
		listed := listedStage{Title: title}
		for _, p := range s.packages {
			i := slices.IndexFunc(folders, func(f *folder) bool { return f.Name == p.folder })
			read := e.listFiles(p)
			listed.Packages = append(listed.Packages, listedPackage{folder: folders[i], First: list.Files + 1, Read: read})
			list.Files += len(read)
			for _, file := range read {
				list.Lines += file.Lines
			}
		}
		list.Stages = append(list.Stages, listed)
	}
	return list
}

// listFiles takes each file's purpose from doc.go, in this edition's language.
func (e *edition) listFiles(p corePackage) []listedFile {
	doc := e.textOf(e.sources[p.files[0]])
	files := []listedFile{{link: link{"doc.go", e.sourcePath(p.files[0], 0)}, Purpose: e.Say("the idea", "핵심 개념")}}
	for _, file := range p.files[1:] {
		name := path.Base(file)
		_, rest, _ := strings.Cut(doc, "//\t"+name+" ")
		purpose, _, _ := strings.Cut(rest, "\n")
		files = append(files, listedFile{
			link: link{name, e.sourcePath(file, 0)}, Purpose: strings.TrimSpace(purpose),
			Lines: source.LinesOfCode([]byte(e.sources[file].text)),
		})
	}
	return files
}
