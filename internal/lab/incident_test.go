package lab

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
)

// The real incidents are played by make test-incidents. These tests need no broker.

// trialIncident runs a script over the real library. Its shell has the given input.
func trialIncident(t *testing.T, script, input string) (*trial, Incident) {
	r := newTrial(t, "")
	library, err := fs.ReadFile(glassbroker.Incidents, "incidents/lib.sh")
	require.NoError(t, err)
	incident, err := FindIncident(fstest.MapFS{
		"incidents/lib.sh":      {Data: library},
		"incidents/07-trial.sh": {Data: []byte("title \"Trial\" \"시험\"\n" + script)},
	}, "7", "en")
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(file, []byte(input), 0o644))
	r.In, err = os.Open(file)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.In.Close()) })
	return r, incident
}

const breaksSomething = `set_up() { say "the secret" "비밀"; spawn sleeper sleep 600; echo "pid=$(pid_of sleeper)" >pids; }`

func TestAnIncidentHidesItsSettingUpAndEndsWithItsShell(t *testing.T) {
	r, incident := trialIncident(t, breaksSomething, `cat pids; sleep 600 & echo "pid=$!"
		find . -type f -exec grep -l -e 'the secret' -e Trial {} +; exit 5`)
	status, err := incident.Run(t.Context(), r.Options)
	require.NoError(t, err)
	output := r.output()
	assert.Equal(t, 5, status)
	assert.NotContains(t, output, "the secret")
	assert.NotContains(t, output, "./", "a file has the script, the transcript or a lab")
	assert.True(t, strings.HasSuffix(output, "incident-7: not solved\n"), output)
	assert.NoDirExists(t, folderIn(output))
	requireGone(t, output, 2)
}

func TestAnInterruptedIncidentLeavesNothing(t *testing.T) {
	r, incident := trialIncident(t, breaksSomething, `cat pids; bash -c 'echo "pid=$$ waits"; exec sleep 600'`)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		assert.Eventually(t, func() bool { return strings.Contains(r.output(), "waits") }, time.Minute, 20*time.Millisecond)
	}()
	status, err := incident.Run(ctx, r.Options)
	require.NoError(t, err)
	assert.Equal(t, 130, status)
	assert.NoDirExists(t, folderIn(r.output()))
	requireGone(t, r.output(), 2)
}

func TestAnIncidentThatCannotBeSetUpSaysWhyAndOpensNoShell(t *testing.T) {
	r, incident := trialIncident(t, `set_up() { spawn sleeper sleep 600; run "echo pid=$(pid_of sleeper); false"; }`, "echo in the shell")
	status, err := incident.Run(t.Context(), r.Options)
	require.NoError(t, err)
	assert.Equal(t, 1, status)
	assert.Contains(t, r.output(), "That command failed with exit status 1.")
	assert.NotContains(t, r.output(), "in the shell")
	assert.DirExists(t, folderIn(r.output()))
	requireGone(t, r.output(), 2) // in the command, and in its output
}

func TestTheSeedDecidesTheNames(t *testing.T) {
	r, incident := trialIncident(t, `_main() { show "drew $TOPIC $PRODUCER $CONSUMER $FIRST_ORDER"; finish; }`, "")
	w, err := newWorkspace(r.Options)
	require.NoError(t, err)
	for _, seed := range []string{"1", "2", "1"} {
		seeded := workspace{w.folder, append(w.environment, "LAB_SEED="+seed)}
		script, err := startScript(incident.bash(), seeded, r.Out)
		require.NoError(t, err)
		incident.newSession(r.Options, w.folder).follow(t.Context(), script)
		require.NoError(t, script.end())
	}
	drawn := regexp.MustCompile(`drew \S+ \S+ \S+ \d+`).FindAllString(r.output(), -1)
	require.Len(t, drawn, 3, r.output())
	assert.NotEqual(t, drawn[0], drawn[1])
	assert.Equal(t, drawn[0], drawn[2])
}

func TestEveryIncidentIsWhole(t *testing.T) {
	incidents, err := Incidents(glassbroker.Incidents)
	require.NoError(t, err)
	require.NotEmpty(t, incidents)
	const text = `"((?:[^"\\]|\\.)*)"`
	told := regexp.MustCompile(`(?m)^ *(?:title|colleague|goal|hint|cause|cure|beware|verify) ` + text + `[\s\\]*(?:` + text + `)?`)
	for _, incident := range incidents {
		for _, texts := range told.FindAllStringSubmatch(incident.script, -1) {
			assert.Regexp(t, `\p{Hangul}`, texts[2], "incident %d has no Korean for: %s", incident.Number, texts[1])
		}
		assert.Equal(t, 3, strings.Count(incident.script, "\n  hint \""), "hints of incident %d", incident.Number)
		chapter := regexp.MustCompile(`\n  chapter (\S+)`).FindStringSubmatch(incident.script)
		require.NotNil(t, chapter, "incident %d names no chapter", incident.Number)
		for _, language := range []string{"en", "ko"} {
			page, err := fs.ReadFile(glassbroker.Files, "chapters/"+chapter[1]+"/"+language+".md")
			require.NoError(t, err)
			assert.Contains(t, string(page), fmt.Sprint("make incident-", incident.Number))
		}
		proofs, _ := filepath.Glob(fmt.Sprintf("../../tests/incidents/%d-*.sh", incident.Number))
		assert.NotEmpty(t, proofs, "incident %d has no proof", incident.Number)
	}
	_, err = FindIncident(glassbroker.Incidents, "99", "en")
	assert.EqualError(t, err, `there is no incident "99"; glass incident lists them`)
}
