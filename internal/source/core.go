package source

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// Listed is one file in the reading list of a package of the broker.
type Listed struct {
	File    string // from the repository's root
	Purpose string
	Core    bool // it stands under "Read", and not under "Skip"
}

var listedLine = regexp.MustCompile(`^//\t(\w+\.go) +(\S.*)$`)

// ReadingList returns the files that a package's doc.go lists, in its order.
func ReadingList(root fs.FS, folder string) ([]Listed, error) {
	doc, err := fs.ReadFile(root, path.Join(folder, "doc.go"))
	if err != nil {
		return nil, err
	}
	var files []Listed
	heading := ""
	for line := range strings.SplitSeq(string(doc), "\n") {
		if title, isHeading := strings.CutPrefix(line, "// # "); isHeading {
			heading = title
		}
		parts := listedLine.FindStringSubmatch(line)
		if parts != nil && (heading == "Read" || heading == "Skip") {
			files = append(files, Listed{File: path.Join(folder, parts[1]), Purpose: parts[2], Core: heading == "Read"})
		}
	}
	return files, nil
}

// LinesOfCode counts the lines of a Go file that are neither blank nor only a comment.
func LinesOfCode(text []byte) (count int) {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !bytes.HasPrefix(line, []byte("//")) {
			count++
		}
	}
	return count
}
