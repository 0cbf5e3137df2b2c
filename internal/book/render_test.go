package book

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

const smallSource = `package logs

type sink interface{ Append() }

type Log struct{}

// Append is in Lab 1.
func (l *Log) Append() {
	if true {
		println("<b>")
	}
}

type Index struct{}

func (Index) Size() {}
func (*Log) Size()  {}

func use(s sink, i Index) {
	s.Append()
	i.Size()
}
`

func smallBook(chapter string) fstest.MapFS {
	return fstest.MapFS{
		"chapters/01-one/en.md":    {Data: []byte(chapter)},
		"chapters/01-one/ko.md":    {Data: []byte(chapter)},
		"broker/logs/log.go":       {Data: []byte(smallSource)},
		"broker/config/unused.txt": {},
	}
}

func get(chapter, page string) string {
	return assert.HTTPBody(Handler(smallBook(chapter)).ServeHTTP, "GET", "/"+page, nil)
}

func TestASnippetKnowsItsLinesAndItsFunctionKnowsTheChapter(t *testing.T) {
	chapter := "# 1. One\n\nSee `use`, not `Size`.\n\n" + `<!-- snippet: logs.Log.Append from "if true" to "}" -->` +
		"\n\n```go\nif true {\n\tprintln(\"<b>\")\n}\n```\n\n<sub>[log.go](../../broker/logs/log.go)</sub>\n\n<!-- end -->\n"
	page := get(chapter, "en/01-one.html")
	assert.Contains(t, page, `<figcaption><a href="source/broker/logs/log.go.html#L9-L11">`)
	assert.Contains(t, page, `<span class="line i0" data-line="9">`, "the snippet is moved to the margin")
	assert.Contains(t, page, "<i>Log.Append</i>", "the lines do not say whose they are")
	assert.Contains(t, page, "&lt;b&gt;")
	assert.Contains(t, page, `log.go.html#L19-L22"><code>use</code></a>, not <code>Size</code>.`, "two methods are called Size")
	assert.NotContains(t, page, "<sub>")

	source := get(chapter, "ko/source/broker/logs/log.go.html")
	assert.Contains(t, source, `01-one.html#snippet-1">1. One</a></span><span class="line i0" id="L7"`)
	assert.Contains(t, source, `s.<a href="log.go.html#L7-L12">Append</a>`, "through an interface")
	assert.Contains(t, source, `i.<a href="log.go.html#L16-L16">Size</a>`, "Index's, not Log's")
}

func TestTablesAndLinks(t *testing.T) {
	page := get(strings.Join([]string{
		"# 1. One", "", "[한국어](ko.md) · Next: two", "",
		"| A | B |", "|---|--:|", "| `a \\| b` | **1** |", "|  | x \\| y |", "",
		"[Here](en.md#1-one), [not carried](../../Makefile).",
	}, "\n"), "en/01-one.html")
	assert.Contains(t, page, `<tr><td><code>a | b</code></td><td class="right" data-title="B"><strong>1</strong></td></tr>`)
	assert.Contains(t, page, `<tr><td></td><td class="right" data-title="B">x | y</td></tr>`)
	assert.Contains(t, page, `<a href="01-one.html#1-one">Here</a>, not carried.`)
	assert.NotContains(t, page, "Next: two")
}

func TestALabInACommentLeadsOnlyToAChapterThatNamesTheFunction(t *testing.T) {
	page := "en/source/broker/logs/log.go.html"
	assert.NotContains(t, get("# 1. One\n\nAppend records, with `Size`.\n", page), "Explained in")
	assert.Contains(t, get("# 1. One\n\n## Two\n\nSee `Log.Append`.\n", page), `Explained in <a href="../../../01-one.html#two">`)
}

func TestLabsForAReaderWithoutACheckout(t *testing.T) {
	labs, targets := labCommands("make kafka\nSTEP=1 make lab-12 BROKER=kafka # make lab-3\necho make lab-4\nmake lab-1\n")
	assert.Equal(t, "STEP=1 BROKER=kafka glass lab 12\nglass lab 1\n", labs)
	assert.Equal(t, []string{"kafka"}, targets)
	labs, _ = labCommands("make lab-1 # or: glass lab 1\n")
	assert.Empty(t, labs)
}

func TestLabsInAComment(t *testing.T) {
	assert.Equal(t, []int{7, 8, 9}, labsIn("In Kafka: Group. Labs 7, 8\nand 9. 3 more."))
	assert.Empty(t, labsIn("It waits 5 seconds and 6."))
}

func TestOnlyWholeNamesCount(t *testing.T) {
	text := "session.timeout.ms는 broker.session.timeout.ms, session.timeout.ms.x and session.timeout.ms."
	assert.Equal(t, 2, countNames(text, []string{"session.timeout.ms"}))
}
