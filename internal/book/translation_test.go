package book

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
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
