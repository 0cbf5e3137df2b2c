package lab

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
)

func TestEveryLabHasATitleAndIgnoresWhichBrokerItHas(t *testing.T) {
	labs, err := All(glassbroker.Files)
	require.NoError(t, err)
	require.NotEmpty(t, labs)
	for _, lab := range labs {
		assert.NotEmpty(t, lab.English, lab.Folder)
		assert.Regexp(t, `\p{Hangul}`, lab.Korean, lab.Folder)
		script, err := glassbroker.Files.ReadFile("labs/" + lab.Folder + "/lab.sh")
		require.NoError(t, err)
		assert.NotRegexp(t, `\$\{?(BROKER|TOOLS)\b`, string(script), lab.Folder)
	}
}

// A reader's shell has neither the lab's functions nor what only labs/bin puts on PATH,
// and its jstack is the JDK's.
func TestALabShowsOnlyCommandsThatCanBeTyped(t *testing.T) {
	read := func(name string) string {
		text, err := glassbroker.Files.ReadFile("labs/" + name)
		require.NoError(t, err)
		return string(text)
	}
	private := []string{"jstack"}
	helpers, err := glassbroker.Files.ReadDir("labs/bin")
	require.NoError(t, err)
	for _, helper := range helpers {
		if !strings.HasSuffix(helper.Name(), ".sh") {
			private = append(private, helper.Name())
		}
	}
	labs, err := All(glassbroker.Files)
	require.NoError(t, err)
	for _, lab := range labs {
		script, names := read(lab.Folder+"/lab.sh"), slices.Clone(private)
		for _, function := range regexp.MustCompile(`(?m)^(\w+)\(\)`).FindAllStringSubmatch(read("lib.sh")+script, -1) {
			names = append(names, function[1])
		}
		shown := regexp.MustCompile(`(?m)^\s*((run|try|spawn \S+) +("|"[^(]*\| )?|\w+=\()(` + strings.Join(names, "|") + `)[ "].*`)
		assert.Empty(t, shown.FindAllString(script, -1), lab.Folder)
	}
}

func TestALabGoesByItsNumberOrItsName(t *testing.T) {
	for _, name := range []string{"1", "01", "lab-1", "quickstart", "01-quickstart"} {
		lab, err := Find(glassbroker.Files, name, "en")
		require.NoError(t, err)
		assert.Equal(t, "01-quickstart", lab.Folder)
	}
	_, err := Find(glassbroker.Files, "0", "en")
	assert.EqualError(t, err, `there is no lab "0"; glass lab lists them`)
}

func TestLanguage(t *testing.T) {
	for _, c := range []struct {
		variables map[string]string
		want      Language
	}{
		{nil, "en"},
		{map[string]string{"LANG": "ko_KR.UTF-8"}, "ko"},
		{map[string]string{"LANG": "kok_IN"}, "en"},
		{map[string]string{"LANG": "ko_KR.UTF-8", "LC_ALL": "C"}, "en"},
		{map[string]string{"LANG": "ko_KR.UTF-8", "GLASS_LANG": "en"}, "en"},
		{map[string]string{"LC_ALL": "C", "GLASS_LANG": "KO"}, "ko"},
	} {
		assert.Equal(t, c.want, LanguageOf(func(name string) string { return c.variables[name] }), c.variables)
	}
}

func TestEveryRelationCanHoldAndCanFail(t *testing.T) {
	for name, c := range map[string]struct{ operands, holds, fails string }{
		"is": {"a", "a", "ab"}, "is-not": {"a", "ab", "a"}, "has": {"b", "abc", "ac"}, "lacks": {"b", "ac", "abc"},
		"matches": {"^b$", "a\nb\nc", "abc"}, "below": {"2", "1", "2"}, "above": {"2", "10", "2"},
		"at-most": {"2", "2", "3"}, "at-least": {"2", "2", "1.5"}, "between": {"1 3", "3", "4"},
	} {
		assert.True(t, relations[name].holds(c.holds, strings.Fields(c.operands)), name)
		assert.False(t, relations[name].holds(c.fails, strings.Fields(c.operands)), name)
	}
	assert.False(t, relations["below"].holds("", []string{"5"}), "no output is not zero")
	assert.False(t, relations["has"].holds("abc", []string{""}), "an empty variable is not found everywhere")
}

func TestProseWrapsByDisplayWidth(t *testing.T) {
	assert.Equal(t, []string{"가나다 라", "마 abc"}, wrap("가나다\n  라 마 abc", 10))
	assert.Equal(t, []string{"it takes", "9 s, 1 step"}, wrap("it takes 9 s, 1 step", 11))
}

func TestAWrappedCommandStillMeansTheSame(t *testing.T) {
	command := `printf '%s,' --one 1 --two 'a --b | c' --three "d \" --e" --four f\ --g | cat`
	lines := wrapCommand(command, 12)
	assert.Len(t, lines, 6)
	want, err := exec.Command("bash", "-c", command).Output()
	require.NoError(t, err)
	got, err := exec.Command("bash", "-c", strings.Join(lines, "\n      ")).Output()
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestOutputCannotSteerTheTerminal(t *testing.T) {
	assert.Equal(t, "a\t\ufffd[2Jb", printable("a\t\x1b[2Jb\r"))
}
