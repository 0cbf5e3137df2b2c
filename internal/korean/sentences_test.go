package korean

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/records"
)

// literal evaluates "a" and "a" + "b".
func literal(expression ast.Node) (text string, ok bool) {
	switch e := expression.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literal(e.X)
		right, rightOK := literal(e.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

var makesEvent = regexp.MustCompile(`^events\.\w+\.(Info|Warn|Error)$`)

// readSource returns the English of each kind of event that a node can log, and
// every string in its code.
func readSource(t *testing.T) (english map[string]string, literals map[string]bool) {
	english, literals = map[string]string{}, map[string]bool{}
	root := os.DirFS("../..")
	for _, folder := range []string{"broker", "internal/inspect", "internal/metrics", "internal/tools/server"} {
		require.NoError(t, fs.WalkDir(root, folder, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
				return err
			}
			parsed, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			for node := range ast.Preorder(parsed) {
				if text, ok := literal(node); ok {
					literals[text] = true
				}
				if call, ok := node.(*ast.CallExpr); ok && makesEvent.MatchString(types.ExprString(call.Fun)) {
					kind, kindOK := literal(call.Args[0])
					sentence, sentenceOK := literal(call.Args[1])
					require.True(t, kindOK && sentenceOK, "%s: an event's kind and sentence must be string literals", file)
					if earlier, seen := english[kind]; seen {
						assert.Equal(t, earlier, sentence, "%s has two sentences", kind)
					}
					english[kind] = sentence
				}
			}
			return nil
		}))
	}
	return english, literals
}

func TestEveryEventHasAKoreanSentenceWithTheSameFacts(t *testing.T) {
	english, literals := readSource(t)
	require.Contains(t, english, "leader-elected")
	// Which of each pair is right depends on how the value is read aloud.
	particle := regexp.MustCompile(`\}(을|를|이|가|은|는|과|와|으로|로)[ ,.]`)
	for kind, sentence := range english {
		translated, found := sentences[kind]
		if assert.True(t, found, "add %q to internal/korean/sentences.go, with its chapter and this in Korean: %s", kind, sentence) {
			assert.Equal(t, sentence, translated.english, "the English of %q has changed: bring it and this up to date in internal/korean/sentences.go: %s", kind, translated.korean)
			assert.Equal(t, factsOf(sentence), factsOf(translated.korean), "the facts of %q in internal/korean/sentences.go", kind)
			assert.Regexp(t, `\p{Hangul}`, translated.korean, kind)
			assert.NotRegexp(t, particle, translated.korean, kind)
			chapters, _ := filepath.Glob(fmt.Sprintf("../../chapters/%02d-*", translated.chapter))
			assert.Len(t, chapters, 1, "the chapter of %s", kind)
		}
	}
	for kind := range sentences {
		assert.NotEmpty(t, english[kind], "nothing logs %q any more", kind)
	}
	for cause, korean := range causes {
		assert.True(t, literals[cause], "the broker no longer says %q: see internal/korean/causes.go", cause)
		assert.Equal(t, strings.Count(cause, "%d"), strings.Count(korean, "%s"), cause)
	}
}

func TestFactsAreFilledInOnceAndKnownCausesAreTranslated(t *testing.T) {
	korean := func(kind string, facts map[string]string) string {
		return Event(kind, "as it was logged", facts)
	}
	assert.Equal(t, "{generation} 그룹의 3세대에는 멤버가 없습니다.", korean("group-empty", map[string]string{"group": "{generation}", "generation": "3"}))
	assert.Equal(t, "t-0 파티션이 오프셋 7에서 새 세그먼트를 시작합니다: 900바이트에 200바이트를 더하면 segment.bytes=1024 한도를 넘습니다",
		korean("segment-rolled", map[string]string{"partition": "t-0", "offset": "7", "cause": "900 bytes and 200 more would pass segment.bytes=1024"}))
	assert.Equal(t, "배치가 중간에서 끊겼습니다", causeInKorean(records.ErrCutShort.Error()))
	assert.Equal(t, "투표자의 연결을 거부했습니다: 100%", korean("voter-refused", map[string]string{"reason": "100%"}))
	assert.Equal(t, "the log now starts at offset %d", causeInKorean("the log now starts at offset %d"))
	assert.Equal(t, "as it was logged", korean("library", nil))
}

func TestALoggedEventGivesBackItsFacts(t *testing.T) {
	for kind, known := range sentences {
		facts := map[string]string{}
		for _, name := range factsOf(known.english) {
			facts[name] = "[" + name + " 1]"
		}
		assert.Equal(t, fillFacts(known.korean, facts), LoggedEvent(kind, fillFacts(known.english, facts)), kind)
		if known.english != "{problem}" {
			korean, _ := eventOfAnyKind(fillFacts(known.english, facts))
			assert.Equal(t, fillFacts(known.korean, facts), korean, "%s, told by its words alone", kind)
		}
	}
	assert.Equal(t, "said in some other way", LoggedEvent("topic-deleted", "said in some other way"))
}
