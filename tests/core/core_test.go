// Package core holds the broker to its promise that a part of it can be read in a weekend.
package core

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/source"
)

const maxCoreLines = 6000

var root = os.DirFS("../..")

// listed returns what all the doc.go files of the broker list.
func listed(t *testing.T) (files []source.Listed) {
	require.NoError(t, fs.WalkDir(root, "broker", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		list, err := source.ReadingList(root, folder)
		files = append(files, list...)
		return err
	}))
	return files
}

func coreFiles(t *testing.T) (files []string) {
	for _, file := range listed(t) {
		if file.Core {
			files = append(files, file.File)
		}
	}
	require.NotEmpty(t, files)
	return files
}

func read(t *testing.T, file string) string {
	text, err := fs.ReadFile(root, file)
	require.NoError(t, err)
	return string(text)
}

func TestEveryFileIsListedOnceToReadOrToSkip(t *testing.T) {
	times := map[string]int{}
	for _, file := range listed(t) {
		times[file.File]++
	}
	require.NoError(t, fs.WalkDir(root, "broker", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && path.Base(file) != "doc.go" {
			assert.Equal(t, 1, times[file], "the times that %s is in its doc.go", file)
			delete(times, file)
		}
		return err
	}))
	assert.Empty(t, times, "these are listed, and do not exist")
}

func TestTheCoreCanBeReadInAWeekend(t *testing.T) {
	total, files := 0, coreFiles(t)
	byPackage := map[string]int{}
	for _, file := range files {
		lines := source.LinesOfCode([]byte(read(t, file)))
		byPackage[path.Dir(file)] += lines
		total += lines
	}
	t.Logf("%d lines of code in %d files: %v", total, len(files), byPackage)
	assert.LessOrEqual(t, total, maxCoreLines)
}

func TestTheFirstChaptersQuoteOnlyTheCore(t *testing.T) {
	core := coreFiles(t)
	chapters, err := fs.Glob(root, "chapters/*/en.md")
	require.NoError(t, err)
	caption := regexp.MustCompile(`<sub>\[(broker/[\w/]+\.go)\]`)
	quoted := 0
	for _, chapter := range chapters[:17] {
		for _, match := range caption.FindAllStringSubmatch(read(t, chapter), -1) {
			quoted++
			assert.True(t, slices.Contains(core, match[1]), "%s quotes %s, which is listed to skip", chapter, match[1])
		}
	}
	assert.Positive(t, quoted)
}

func TestTheFirstChapterShowsNoPlumbing(t *testing.T) {
	plumbing := regexp.MustCompile(`(?i)budget|quota|throttl|EAGAIN|zookeeper|주키퍼`)
	for _, file := range []string{"chapters/00-map/en.md", "chapters/00-map/ko.md"} {
		snippets := regexp.MustCompile("(?s)```go\n.*?```").FindAllString(read(t, file), -1)
		require.NotEmpty(t, snippets)
		assert.Empty(t, plumbing.FindAllString(strings.Join(snippets, ""), -1), file)
	}
}

func TestTheChaptersUpToReplicationQuoteNothingAboutTransactions(t *testing.T) {
	later := regexp.MustCompile(`(?i).*(transaction|txn|stable ?offset|unstable|read_?committed|\baborted|marker|트랜잭션|마커).*`)
	snippet := regexp.MustCompile(`(?s)<!-- snippet: .*?<!-- end -->`)
	for _, language := range []string{"en", "ko"} {
		chapters, err := fs.Glob(root, "chapters/*/"+language+".md")
		require.NoError(t, err)
		quoted := func(chapter string) []string {
			return later.FindAllString(strings.Join(snippet.FindAllString(read(t, chapter), -1), "\n"), -1)
		}
		for _, chapter := range chapters[:13] {
			assert.Empty(t, quoted(chapter), chapter)
		}
		assert.NotEmpty(t, quoted(chapters[18]), "the patterns find nothing even in %s", chapters[18])
	}
}

func TestARequestCanBeFollowedThroughFewCoreFiles(t *testing.T) {
	core := coreFiles(t)
	link := regexp.MustCompile(`\]\(\.\./\.\./(broker/[\w/]+\.go)`)
	for _, page := range []string{"docs/en/architecture.md", "docs/ko/architecture.md"} {
		for _, request := range []string{"Produce", "Fetch", "JoinGroup"} {
			_, section, found := strings.Cut(read(t, page), "\n### "+request+"\n")
			require.True(t, found, "%s does not follow a %s", page, request)
			section, _, _ = strings.Cut(section, "\n#")
			files := map[string]bool{}
			for _, match := range link.FindAllStringSubmatch(section, -1) {
				files[match[1]] = true
				assert.True(t, slices.Contains(core, match[1]), "%s follows a %s through %s, which is listed to skip", page, request, match[1])
			}
			assert.NotEmpty(t, files)
			assert.LessOrEqual(t, len(files), 15, "%s, %s", page, request)
		}
	}
}

func TestEveryKIPOfTheCoreIsLinked(t *testing.T) {
	for _, file := range coreFiles(t) {
		doc := read(t, path.Join(path.Dir(file), "doc.go"))
		for _, kip := range regexp.MustCompile(`KIP-\d+`).FindAllString(read(t, file), -1) {
			assert.True(t, strings.Contains(doc, "// ["+kip+"]: https://"), "%s names %s, and its doc.go has no link", file, kip)
		}
	}
}

func TestTheCoreHasOneActToALine(t *testing.T) {
	for _, file := range coreFiles(t) {
		positions := token.NewFileSet()
		parsed, err := parser.ParseFile(positions, file, read(t, file), 0)
		require.NoError(t, err)
		for node := range ast.Preorder(parsed) {
			if habit := packed(node); habit != "" {
				t.Errorf("%v: %s", positions.Position(node.Pos()), habit)
			}
		}
	}
}

// packed says how a statement does two things at once, if it does.
func packed(node ast.Node) string {
	switch n := node.(type) {
	case *ast.AssignStmt:
		if len(n.Rhs) > 1 {
			return "several assignments in one"
		}
	case *ast.SwitchStmt:
		if n.Init != nil {
			return "a statement inside a switch"
		}
	case *ast.IfStmt:
		if next, chained := n.Else.(*ast.IfStmt); chained && next.Init != nil {
			return "a statement inside an else if"
		}
		if n.Init != nil && !isErrorCheck(n.Init) {
			return "a statement inside an if, other than err := f()"
		}
	case *ast.CompositeLit:
		_, named := n.Type.(*ast.Ident)
		if named && len(n.Elts) > 1 && !isKeyed(n.Elts[0]) && n.Type.(*ast.Ident).Name != "levels" { // an array
			return "fields without their names"
		}
	}
	return ""
}

func isErrorCheck(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE && len(assignment.Lhs) == 1 && assignment.Lhs[0].(*ast.Ident).Name == "err"
}

func isKeyed(element ast.Expr) bool {
	_, keyed := element.(*ast.KeyValueExpr)
	return keyed
}
