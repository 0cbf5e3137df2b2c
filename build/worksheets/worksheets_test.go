package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var repository = os.DirFS("../..")

func plansIn(t *testing.T, l language) []plan {
	plans, err := readPlans(repository, l)
	require.NoError(t, err)
	require.Len(t, plans, 3)
	return plans
}

// The rates are those that plans.md states.
func (p part) minutes() int {
	switch p.kind {
	case "lab":
		return 3 + 2*len(p.Questions)
	case "incident":
		return 15
	}
	return 3 * len(p.Questions)
}

func TestEachBlockHasTimeForItsQuestionsAndNobodySitsTooLong(t *testing.T) {
	for _, p := range plansIn(t, "en") {
		var next time.Time
		sitting := 0
		for i, b := range p.Blocks {
			start, err := time.Parse("15:04", b.Start)
			require.NoError(t, err)
			assert.True(t, i == 0 || start.Equal(next), "%s: the block at %s should start at %s", p.name, b.Start, next.Format("15:04"))
			next = start.Add(time.Duration(b.minutes) * time.Minute)

			needed := 0
			for _, each := range b.Parts {
				needed += each.minutes()
			}
			assert.LessOrEqual(t, needed, b.minutes, "%s: the block at %s is too short", p.name, b.Start)

			sitting += b.minutes
			if b.Subject == "Break" || b.Subject == "Lunch" {
				sitting = 0
			} else {
				assert.NotEmpty(t, b.Outcome, "%s at %s", p.name, b.Start)
			}
			assert.LessOrEqual(t, sitting, 90, "%s: no break by the end of the block at %s", p.name, b.Start)
		}
	}
}

func TestBothLanguagesHaveTheSameTimetables(t *testing.T) {
	outline := func(l language) (lines []string) {
		for _, p := range plansIn(t, l) {
			for _, b := range p.Blocks {
				lines = append(lines, fmt.Sprint(p.name, " ", b.Start, " ", b.minutes))
				for _, each := range b.Parts {
					lines = append(lines, fmt.Sprint(each.kind, each.number, len(each.Questions)))
				}
			}
		}
		return lines
	}
	assert.Equal(t, outline("en"), outline("ko"))
}

func TestOnlyTheKeyHasTheAnswers(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, write(repository, folder))
	for _, l := range languages {
		for _, p := range plansIn(t, l) {
			worksheet, err := os.ReadFile(filepath.Join(folder, fmt.Sprintf("%s.%s.html", p.name, l)))
			require.NoError(t, err)
			key, err := os.ReadFile(filepath.Join(folder, fmt.Sprintf("%s-answers.%s.html", p.name, l)))
			require.NoError(t, err)
			for _, b := range p.Blocks {
				for _, each := range b.Parts {
					for _, q := range each.Questions {
						assert.True(t, strings.Contains(string(worksheet), string(q.Text)), q.Text)
						assert.False(t, strings.Contains(string(worksheet), string(q.Answer)), q.Answer)
						assert.True(t, strings.Contains(string(key), string(q.Answer)), q.Answer)
					}
				}
			}
		}
	}
}

func TestNoPredictionOfAnyLabIsMissed(t *testing.T) {
	scripts, err := filepath.Glob("../../labs/*/lab.sh")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, file := range scripts {
		script, err := os.ReadFile(file)
		require.NoError(t, err)
		var p part
		p.readLab(string(script), "ko")
		assert.Len(t, p.Questions, strings.Count(string(script), "\npredict ")+strings.Count(string(script), "  predict "), file)
	}
}

func TestAPredictionIsAnsweredByItsOwnChecksAndItsStepsReason(t *testing.T) {
	var p part
	p.readLab(`step "Two" "둘"
predict "Is <$(port 1)> open,
  for \$5?" \
  "첫째"
expect "it is" "예" "$OUT" is 1
say "We close it." "닫습니다"
expect "no longer" "이제는 아니요" "$OUT" is 0
say "Now another." "다음"
predict "And ${other}?" "둘째"
expect "it is not" "아니요" "$OUT" is 0
why "Because." "이유" logs.Log.Read
expect "unrelated" "무관" a is a
`, "en")
	assert.Equal(t, []question{
		{Context: "Two", Text: "Is &lt;(…)&gt; open, for $5?", Answer: `<p class="check">it is</p><p>We close it.</p><p class="check">no longer</p><p>Because.</p>`},
		{Context: "Two", Text: "And (…)?", Answer: `<p class="check">it is not</p><p>Because.</p>`},
	}, p.Questions)
}

func TestAPlanThatCannotBeFollowedIsRefused(t *testing.T) {
	for row, want := range map[string]string{
		"| 0:00 | 10 | A | `glass lab 2` | B |":      "there is no lab 2",
		"| 0:00 | 10 | A | `glass incident 1` | B |": "there is no incident 1",
		"| 0:00 | 10 | A | `glass lab 1` | B |":      `does not answer "Why?"`,
		"| 0:00 | 10 | A |":                          "3 cells",
	} {
		_, err := readPlans(fstest.MapFS{
			"docs/en/plans.md": {Data: []byte("# Plans\n\n## One\n\n<!-- plan: one -->\n\n" + row + "\n")},
			"labs/01-a/lab.sh": {Data: []byte(`predict "Why?" "왜?"` + "\n" + `step "Next" "다음"` + "\n" + `why "No." "아니요"`)},
		}, "en")
		assert.ErrorContains(t, err, want)
	}
}
