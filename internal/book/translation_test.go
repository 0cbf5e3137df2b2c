package book

import (
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKoreanCommentsLeaveLinesAndLinksWhereTheyWere(t *testing.T) {
	files := smallBook("# 1. One\n\n" + `<!-- snippet: broker/logs/log.go from "Append is" to "func" -->` +
		"\n\n```go\n// Append는 실습 1에 나옵니다.\nfunc (l *Log) Append() {\n```\n\n<sub>[log.go](../../broker/logs/log.go)</sub>\n\n<!-- end -->\n")
	files["broker/logs/comments.ko.txt"] = &fstest.MapFile{Data: []byte("en: Append is in Lab 1.\nko: Append는 실습 1에 나옵니다.\n")}
	page := func(name string) string { return assert.HTTPBody(Handler(files).ServeHTTP, "GET", "/"+name, nil) }

	chapter := page("ko/01-one.html")
	assert.Contains(t, chapter, `source/broker/logs/log.go.html#L7-L8"`)
	assert.Contains(t, chapter, "// Append는 실습 1에 나옵니다.")

	source := page("ko/source/broker/logs/log.go.html")
	assert.Regexp(t, `id="L7".*// Append는 실습 1에 나옵니다.`, source)
	assert.Contains(t, source, `s.<a href="log.go.html#L7-L12">Append</a>`)
	assert.Contains(t, source, `i.<a href="log.go.html#L16-L16">Size</a>`)
	assert.Contains(t, page("en/source/broker/logs/log.go.html"), "// Append is in Lab 1.")
}

func TestEveryKoreanSourcePageHasTheLinesAndTheLinksOfTheEnglish(t *testing.T) {
	pages := pagesOf(t)
	b, _ := realBook()
	declaration := regexp.MustCompile(`<a href="[^"]*#L[^"]*">[^<]*</a>`)
	for _, file := range b.paths {
		english := between(pages[SourcePath("en", file, 0)], `<span class="line `, "\n")
		korean := between(pages[SourcePath("ko", file, 0)], `<span class="line `, "\n")
		require.Len(t, korean, len(english), file)
		for i := range english {
			if english[i] != korean[i] {
				require.Equal(t, declaration.FindAllString(english[i], -1), declaration.FindAllString(korean[i], -1), "%s:%d", file, i+1)
			}
		}
	}
	assert.Regexp(t, `// advanceHighWatermark\p{Hangul}`, pages[SourcePath("ko", "broker/replication/high_watermark.go", 0)])
}
