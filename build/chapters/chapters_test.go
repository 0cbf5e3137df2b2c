package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBookIsTrueToTheCode(t *testing.T) {
	require.NoError(t, review(os.DirFS("../.."), nil, reportStale))
}

const sampleSource = `package logs

// Sync waits for the disk.
func (l *Log[T]) Sync() {
	if l.dirty {
		for range l.files {
		}
	}
	done()
}

func Sync() {}
`

const sampleChapter = "# Title\n\n## Part one\n\n[up](#part-one) ![](picture.svg)\n\n" +
	"<!-- snippet: logs.Log.Sync -->\n<!-- end -->\n\n```sh\nmake lab-1 # run it\n```\n"

// sampleBook is a small repository with nothing wrong in it.
func sampleBook(t *testing.T) fstest.MapFS {
	book := fstest.MapFS{
		"broker/logs/log.go":        {Data: []byte(sampleSource)},
		"chapters/01-a/picture.svg": {},
		"chapters/01-a/en.md":       {Data: []byte(sampleChapter)},
		"chapters/01-a/ko.md":       {Data: []byte(strings.NewReplacer("Part one", "첫 부분", "part-one", "첫-부분", "# run it", "GLASS_LANG=ko # 실행").Replace(sampleChapter))},
		"labs/01-a/lab.sh":          {Data: []byte("why \"A \\\"b\\\"\n c.\" \\\n  \"가\" \\\n  logs.Sync \\\n  logs.Log.Sync\nfinish\n")},
	}
	require.NoError(t, review(book, nil, func(name, text string) error {
		book[name].Data = []byte(text)
		return nil
	}))
	require.NoError(t, review(book, nil, reportStale), "filling twice changes nothing")
	return book
}

func TestEachKindOfDriftIsCaught(t *testing.T) {
	for _, c := range []struct{ file, old, changed, want string }{
		{"broker/logs/log.go", "done()", "finish()", "en.md: a snippet or a table is stale"},
		{"broker/logs/log.go", "]) Sync", "]) Flush", "lab.sh: logs.Log.Sync is not declared in broker/logs"},
		{"broker/logs/log.go", "]) Sync", "]) Flush", "en.md:7: no such file, and logs.Log.Sync is not declared"},
		{"labs/01-a/lab.sh", `"가"`, "", "each why takes two quoted texts"},
		{"chapters/01-a/en.md", "picture.svg", "drawing.svg", "dead link drawing.svg"},
		{"chapters/01-a/en.md", "(#part-one)", "(ko.md#part-one)", "dead link ko.md#part-one"},
		{"chapters/01-a/en.md", "![](picture.svg)", `<img src="gone.svg">`, "dead link gone.svg"},
		{"chapters/01-a/en.md", "#part-one", "../../broker/logs/log.go#L99", "dead link"},
		{"chapters/01-a/en.md", "<!-- end -->", "", "needs one <!-- end -->"},
		{"chapters/01-a/ko.md", "## 첫", "### 첫", "section 2 is ##, and in chapters/01-a/ko.md it is ###"},
		{"chapters/01-a/ko.md", "```sh", "## 더\n\n```sh", "section 3 is (none)"},
		{"chapters/01-a/ko.md", "logs.Log.Sync", "logs.Sync", "snippet 1 is logs.Log.Sync"},
		{"chapters/01-a/ko.md", "lab-1", "lab-2", "command 1 is make lab-1, and in chapters/01-a/ko.md it is make lab-2"},
	} {
		book := sampleBook(t)
		book[c.file].Data = []byte(strings.Replace(string(book[c.file].Data), c.old, c.changed, 1))
		assert.ErrorContains(t, review(book, nil, reportStale), c.want)
	}
	for file, want := range map[string]string{"en.md": "lab.sh: there is no chapters/01-a/en.md", "ko.md": "en.md: there is no chapters/01-a/ko.md"} {
		book := sampleBook(t)
		delete(book, "chapters/01-a/"+file)
		assert.ErrorContains(t, review(book, nil, reportStale), want)
	}
}

func TestSnippetsAreCutAsAsked(t *testing.T) {
	for argument, want := range map[string]string{
		`logs.Sync`:                                     "func Sync() {}",
		`logs.Log.Sync from "if l.dirty" to "}"`:        "if l.dirty {\n\tfor range l.files {\n\t}\n}",
		`logs.Log.Sync from "Sync waits" until "dirty"`: "// Sync waits for the disk.\nfunc (l *Log[T]) Sync() {",
		`broker/logs/log.go from "func Sync"`:           "func Sync() {}",
	} {
		text, err := snippet(sampleBook(t), "chapters/01-a/en.md", argument)
		require.NoError(t, err)
		assert.Equal(t, "```go\n"+want+"\n```\n\n<sub>[broker/logs/log.go](../../broker/logs/log.go)</sub>\n", text)
	}
	_, err := snippet(sampleBook(t), "a.md", `logs.Sync from "absent"`)
	assert.ErrorContains(t, err, `no line has "absent"`)
}

func TestAKoreanSnippetIsCutByItsEnglish(t *testing.T) {
	book := sampleBook(t)
	book["broker/logs/comments.ko.txt"] = &fstest.MapFile{Data: []byte("en: Sync waits for the disk.\nko: Sync는 디스크를 기다립니다.\n")}
	for page, comment := range map[string]string{"ko.md": "Sync는 디스크를 기다립니다.", "en.md": "Sync waits for the disk."} {
		text, err := snippet(book, "chapters/01-a/"+page, `logs.Log.Sync from "Sync waits" until "dirty"`)
		require.NoError(t, err)
		assert.Contains(t, text, "```go\n// "+comment+"\nfunc (l *Log[T]) Sync() {\n```")
	}
}

func TestAMarkerInACodeBlockIsOnlyAnExample(t *testing.T) {
	example := "```markdown\n<!-- snippet: logs.Sync -->\n<!-- end -->\n```\n"
	fresh, err := fill(sampleBook(t), "a.md", example)
	require.NoError(t, err)
	assert.Equal(t, example, fresh)
}

func TestTablesFollowThePagesLanguage(t *testing.T) {
	english, err := table(sampleBook(t), "docs/en/settings.md", "settings")
	require.NoError(t, err)
	assert.Contains(t, english, "| `num.io.threads` | int, 1…1024 | `8` |")
	korean, err := table(sampleBook(t), "docs/ko/settings.md", "topic-settings")
	require.NoError(t, err)
	assert.Contains(t, korean, "| 토픽 설정<br>브로커 설정 |")
	assert.Contains(t, korean, "| `cleanup.policy`<br>`log.cleanup.policy` | `compact`, `delete` | `delete` |")
}
