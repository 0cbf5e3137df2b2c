package korean

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleCode = `// Package logs keeps the records
// of a partition.
//
//	a ──▶ b   a picture
//
// # Read
//
//   - The first rule,
//     in two lines.
//   - The second.
//
//	log.go     a log
//
// [KIP-1]: https://example.com
package logs

//go:generate nothing
func f() {
	g("// Read") // it may fail
	// The second.
	g( /* a log */ 1)
}
`

const sampleTranscript = `# The first rule,
# in two lines.
> broker 2 fetches [a b]
    topic-deleted: topic orders is deleted
    logs  1: [a |]  2: [|]
`

const sampleCatalogue = `# log.go
en: Package logs keeps the records of a partition.
ko: logs 패키지는 파티션의 레코드를 보관합니다.

en: a ──▶ b   a picture
ko: a ──▶ b   그림

en: Read
ko: 읽을 파일

en: The first rule, in two lines.
ko: 첫 번째 규칙은 두 줄입니다.

en: The second.
ko: 두 번째입니다.

en: a log
ko: 로그

en: it may fail
ko: 실패할 수 있습니다

en: broker {id} fetches {records}
ko: {records} 레코드를 {id}번 브로커가 가져옵니다

en: logs  {state...}
ko: 로그  {state...}
`

func TestOnlyTheEnglishChangesAndEveryLineKeepsItsPlace(t *testing.T) {
	c := Parse(sampleCatalogue)
	assert.Equal(t, `// logs 패키지는 파티션의
// 레코드를 보관합니다.
//
//	a ──▶ b   그림
//
// # 읽을 파일
//
//   - 첫 번째 규칙은
//     두 줄입니다.
//   - 두 번째입니다.
//
//	log.go     로그
//
// [KIP-1]: https://example.com
package logs

//go:generate nothing
func f() {
	g("// Read") // 실패할 수 있습니다
	// 두 번째입니다.
	g( /* 로그 */ 1)
}
`, c.Translate("logs/log.go", sampleCode))
	assert.Equal(t, `# 첫 번째 규칙은
# 두 줄입니다.
> [a b] 레코드를 2번 브로커가 가져옵니다
    topic-deleted: orders 토픽을 삭제합니다.
    로그  1: [a |]  2: [|]
`, c.Translate("logs/testdata/a.txt", sampleTranscript))
	assert.Equal(t, "/** 두 번째입니다. */\n/**\n * 첫 번째 규칙은\n * 두 줄입니다.\n */\nclass A {}",
		c.Translate("A.java", "/** The second. */\n/**\n * The first rule,\n * in two lines.\n */\nclass A {}"))
	told := Parse("en: controller: {event...}\nko: 컨트롤러: {event...}")
	assert.Equal(t, "컨트롤러: a 토픽을 삭제합니다.\ncontroller: no event", told.Translate("testdata/a.txt", "controller: topic a is deleted\ncontroller: no event"))
	assert.Equal(t, "// 로그\n//\nf()", c.Translate("a.go", "// a\n// log\nf()"), "too few words for the lines")
	assert.Equal(t, sampleCode, Parse("").Translate("logs/log.go", sampleCode))
}

func TestEachWayOfFallingBehindIsNamed(t *testing.T) {
	const code, transcript, catalogue = "logs/log.go", "logs/testdata/a.txt", "logs/comments.ko.txt"
	check := func(file, old, changed string, wanted ...string) error {
		root := fstest.MapFS{code: {Data: []byte(sampleCode)}, transcript: {Data: []byte(sampleTranscript)}, catalogue: {Data: []byte(sampleCatalogue)}}
		require.Contains(t, string(root[file].Data), old)
		root[file].Data = []byte(strings.Replace(string(root[file].Data), old, changed, 1))
		return Check(root, wanted, []string{catalogue})
	}
	assert.NoError(t, check(code, "records\n// of", "\n// records of", code, transcript), "wrapping is no change")
	assert.NoError(t, check(code, "func f", "// f is new.\nfunc f", transcript), "only the wanted files need Korean")
	for _, c := range []struct{ file, old, changed, want string }{
		{code, "func f", "// f is new.\nfunc f", ": logs/log.go:18 has no Korean; add\nen: f is new.\nko: "},
		{code, "it may fail", "it may not fail", ":20: the English at logs/log.go:19 has changed; bring both lines up to date\nwas it may fail\nen: it may not fail\nko: 실패할 수 있습니다"},
		{code, " // it may fail", "", ":20: nothing says this any more; remove\nen: it may fail\nko: 실패할 수 있습니다"},
		{transcript, "is deleted", "is gone", ": logs/testdata/a.txt:4 has no Korean; add\nen: topic-deleted: topic orders is gone\nko: "},
		{catalogue, "{id}번", "{broker}번", ":23: the two texts must have the same {facts}\nen: broker {id} fetches {records}\nko: {records} 레코드를 {broker}번 브로커가 가져옵니다"},
		{catalogue, "# log.go", "log.go", `:1: an entry is one line that begins with "en: " and one that begins with "ko: "`},
		{catalogue, "# log.go", "en: Alone.", `:1: the next line must be "ko: " and the Korean`},
		{catalogue, "# log.go", "en: Read\nko: 읽기", ":9: the same English is at line 1"},
	} {
		assert.EqualError(t, check(c.file, c.old, c.changed, code, transcript), catalogue+c.want)
	}
}
