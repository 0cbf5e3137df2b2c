package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var prove = flag.Bool("prove", false, "build and run every exercise, untouched and solved")

// Exercises run from the root of the repository.
func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		panic(err)
	}
	m.Run()
}

func start(t *testing.T, index int) (attempt, *original, *strings.Builder) {
	var out strings.Builder
	function, err := findOriginal(catalog[index].symbol)
	require.NoError(t, err)
	return attempt{exercise: catalog[index], number: index + 1, folder: t.TempDir(), out: &out}, function, &out
}

func TestTheLearnersFileIsNeverOverwritten(t *testing.T) {
	for i := range catalog {
		a, function, _ := start(t, i)
		require.NoError(t, os.WriteFile(a.file(), []byte("an evening's work"), 0o600))
		require.NoError(t, a.hand(a.handout(function, unwritten)))
		kept, err := os.ReadFile(a.file())
		require.NoError(t, err)
		require.Equal(t, "an evening's work", string(kept))
	}
}

func TestAChapterWarnsBeforeItShowsASolution(t *testing.T) {
	pages, err := filepath.Glob("chapters/*/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for i := range catalog {
		a, function, _ := start(t, i)
		for _, page := range pages {
			content, err := os.ReadFile(page)
			require.NoError(t, err)
			before, _, shows := strings.Cut(string(content), "snippet: "+a.symbol+" ")
			if shows {
				require.Regexp(t, fmt.Sprintf("(?m)^> .*`make exercise-%d[` ]", a.number), before, "%s quotes %s with no warning", page, function.function.Name)
			}
		}
	}
}

func TestALearnerIsNotToldToUpdateATranscript(t *testing.T) {
	output := withoutAdviceToUpdate("--- FAIL: TestTranscripts\n  Messages: run with -update if this is right\nFAIL\n")
	require.Equal(t, "--- FAIL: TestTranscripts\n\nFAIL\n", output)
}

// answer is a body for an exercise's function.
type answer struct {
	body    string
	refusal string // part of what the learner is told, or nothing if it is right
}

// answersTo returns the stub, the original, and those of answers.txt.
func answersTo(t *testing.T, a attempt, function *original) []answer {
	answers := []answer{{unwritten, "This first failure is expected"}, {function.body(), ""}}
	content, err := os.ReadFile(a.testdata("answers.txt"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, strings.Count(string(content), "== wrong: "), 2, "give the two likeliest wrong answers")
	for _, section := range strings.Split("\n"+string(content), "\n== ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		refusal, isWrong := strings.CutPrefix(heading, "wrong: ")
		if !isWrong {
			require.Equal(t, "right", heading)
			refusal = ""
		}
		answers = append(answers, answer{body, refusal})
	}
	return answers
}

func proving(t *testing.T) {
	if !*prove {
		t.Skip("make test-exercises runs it") // after the other tests: it keeps both cores busy
	}
	t.Parallel()
}

// Linking is most of the cost, so one function holds all the answers, and a variable picks one.
func TestTheSmallCasesJudgeEachAnswer(t *testing.T) {
	proving(t)
	for i, each := range catalog {
		t.Run(each.name, func(t *testing.T) {
			t.Parallel()
			a, function, out := start(t, i)
			answers := answersTo(t, a, function)
			body := "\nswitch exerciseOS.Getenv(\"ANSWER\") {\n"
			for n, answer := range answers {
				body += fmt.Sprintf("case \"%d\":\n%s\n", n, answer.body)
			}
			file := a.handout(function, body+"}\npanic(\"no such answer\")\n")
			clause := "\npackage " + function.file.Name.Name + "\n"
			require.NoError(t, a.hand(strings.Replace(file, clause, clause+"import exerciseOS \"os\"\n", 1)))
			program, err := a.buildCases(t.Context(), t.TempDir(), function)
			require.NoError(t, err, out)

			try := func(n int) error {
				out.Reset()
				command := exec.CommandContext(t.Context(), program)
				command.Env = append(os.Environ(), fmt.Sprint("ANSWER=", n))
				return a.runCases(command)
			}
			for n, answer := range answers {
				if answer.refusal == "" {
					require.NoError(t, try(n), "%s\n%s", answer.body, out)
					continue
				}
				require.ErrorIs(t, try(n), errNotYet, answer.body)
				require.Contains(t, out.String(), answer.refusal)
			}
			a.language = 1
			require.ErrorIs(t, try(0), errNotYet)
			require.Regexp(t, `^  │ .*\p{Hangul}.*\n  │   기대한 값`, out.String())
		})
	}
}

// The stubs must compile as they are handed out, beside the package's own tests.
func TestEveryStubCompiles(t *testing.T) {
	proving(t)
	files := map[string]string{}
	var packages []string
	for i := range catalog {
		a, function, _ := start(t, i)
		a.language = 1 // the languages differ only in comments, and the other tests compile the English
		require.NoError(t, a.hand(a.handout(function, unwritten)))
		replaced, err := a.replacements(t.TempDir(), function)
		require.NoError(t, err)
		require.NotContains(t, files, function.path, "this test hides one function of a file")
		maps.Copy(files, replaced)
		packages = append(packages, "./"+path.Dir(function.path))
	}
	overlay, err := overlayFlag(t.TempDir(), files)
	require.NoError(t, err)
	// This compiles each package with its tests, and links nothing.
	list := slices.Concat([]string{"list", "-trimpath", overlay, "-test", "-export"}, packages)
	output, err := exec.CommandContext(t.Context(), "go", list...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// With its original body an exercise is the broker itself, whose tests and labs make test
// has just run. So the two later stages are tried on one exercise, which has a short lab.
func TestOneExerciseFromItsStubToItsLab(t *testing.T) {
	proving(t)
	a, function, out := start(t, slices.IndexFunc(catalog, func(e exercise) bool { return e.name == "find-the-coordinator" }))
	require.ErrorIs(t, a.run(t.Context()), errNotYet)
	require.Contains(t, out.String(), "This first failure is expected")

	require.NoError(t, os.WriteFile(a.file(), []byte(a.handout(function, "\nreturn nothing\n")), 0o600))
	require.ErrorIs(t, a.run(t.Context()), errNotYet)
	require.Contains(t, out.String(), "undefined: nothing")

	require.NoError(t, os.WriteFile(a.file(), []byte(a.handout(function, function.body())), 0o600))
	require.NoError(t, a.run(t.Context()), out)
	require.Contains(t, out.String(), " 0 failed")
}

func TestEachExerciseHasItsLab(t *testing.T) {
	for _, each := range catalog {
		require.FileExists(t, path.Join("labs", each.chapter, "lab.sh"))
	}
}
