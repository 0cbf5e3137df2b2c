package consumergroups

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cli"
)

func TestBadUsageIsRefusedBeforeAnyBrokerIsAsked(t *testing.T) {
	const reset = "--reset-offsets --group g --topic t --execute "
	for line, complaint := range map[string]string{
		"":                                       "exactly one action",
		"--list --delete":                        "exactly one action",
		"--list --group g":                       `"[group]" can't be used with option "[list]"`,
		"--list --state --type stable":           "Invalid types list 'stable'",
		"--list --type --state classic":          "Invalid state list 'classic'",
		"--list --state=empty,busy":              "Invalid state list 'empty,busy'",
		"--list --type classic --state a b":      `"b" belongs to no option`,
		"--describe":                             "takes one of these options",
		"--describe --group g --members --state": "at most one",
		"--describe --group g --state stable":    "does not take a value",
		"--delete --group g --topic t":           "topic-specific",
		"--delete --all-groups --dry-run":        `"[dry-run]" can't be used`, // or it would delete them all
		"--delete-offsets --group g":             "takes the following options",
		"--reset-offsets --group g --to-latest":  "reset scopes",
		reset:                                    "requires one of the following scenarios",
		reset + "--to-latest --dry-run":          "only accepts one of",
		reset + "--to-latest --shift-by 1":       "can't be used with",
		reset + "--to-offset 0x10":               "a whole number",
		reset + "--to-datetime 2030-01-31":       "2030-01-31T09:00:00.000",
		reset + "--by-duration 30m":              "PT30M",
	} {
		var printed strings.Builder
		command := Command()
		command.SetOut(&printed)
		command.SetErr(&printed)
		require.Equal(t, 1, cli.Run(command, strings.Fields(line)), line)
		require.Contains(t, printed.String(), complaint, line)
	}
}

func TestTimesAndDurations(t *testing.T) {
	for _, text := range []string{"2030-01-31T00:00:00.000", "2030-01-31T00:00:00Z", "2030-01-31T09:00:00.000+09:00", "2030-01-31T09:00:00.000+0900", "2030-01-30T19:00:00.000-05"} {
		parsed, err := parseTime(text)
		require.NoError(t, err)
		require.Equal(t, time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC), parsed.UTC(), text)
	}
	for text, want := range map[string]time.Duration{"PT30M": 30 * time.Minute, "p1dt12h": 36 * time.Hour, "P2D": 48 * time.Hour, "PT1.5S": 1500 * time.Millisecond} {
		duration, err := parseDuration(text)
		require.NoError(t, err)
		require.Equal(t, want, duration, text)
	}
	for _, text := range []string{"", "P", "PT", "P1M", "PT1.2.3S", "PT99999999999H"} {
		_, err := parseDuration(text)
		require.Error(t, err, text)
	}
}

func TestAPlanIsReadAsPeopleSaveIt(t *testing.T) {
	read := func(text string, groups ...string) (map[string]map[partition]int64, error) {
		file := filepath.Join(t.TempDir(), "plan.csv")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		return readPlan(file, groups)
	}
	const name = `결제, "새"`
	first, second := partition{Topic: "t"}, partition{Topic: "t", Partition: 1}
	moves := []move{{name, first, 5}, {name, second, 0}}
	for _, text := range []string{
		formatPlan(moves, true), formatPlan(moves, false), "\uFEFFt,0,5\r\nt,1,0\r\n\r\n", "t, 0, 5 \n  \n,,\n\"t\",\"1\",\"0\"",
	} {
		plan, err := read(text, name)
		require.NoError(t, err, text)
		require.Equal(t, map[string]map[partition]int64{name: {first: 5, second: 0}}, plan, text)
	}
	for text, complaint := range map[string]string{
		"topic,partition,offset\nt,0,5": "line 1", "t,0,5\nt;1;0": "line 2", "t,0,5\nt,-1,0": "line 2", "t,0,5\nt,0,6": "an earlier line",
	} {
		_, err := read(text, "g")
		require.ErrorContains(t, err, complaint, text)
	}
	_, err := read("t,0,5", "g", "h")
	require.ErrorContains(t, err, "for one --group")
}

func TestANameCannotSteerTheTerminal(t *testing.T) {
	var printed strings.Builder
	printTable(&printed, []column{growing("GROUP", 5), fixed("LAG", 0)}, [][]string{{"a\x1b[2J\n", "1"}})
	require.Equal(t, "GROUP        LAG\n\"a\\x1b[2J\\n\" 1\n", printed.String())
}
