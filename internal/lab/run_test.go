package lab

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/broker/events"
)

// standIn takes the place of glass. As a daemon it leaves the lab's process group.
const standIn = `#!/usr/bin/env bash
[ "$1" != incident ] || exit 0
case $2 in
  -daemon) set -m; "$0" server-start "$3" >/dev/null 2>&1 & echo "pid=$!" ;;
  *) if [ -n "${KAFKA_BROKEN:-}" ]; then echo "cannot start: $KAFKA_BROKEN"; exit 3; fi
     for _ in $(seq 600); do sleep 1; done ;;
esac
`

// trial runs a script over the real library.
type trial struct {
	Options
	t *testing.T
}

func newTrial(t *testing.T, script string) *trial {
	t.Parallel()
	files := fstest.MapFS{
		"labs/07-trial/lab.sh": {Data: []byte(". \"$(dirname \"$0\")/../lib.sh\"\ntitle \"Trial\" \\\n  \"시험\"\n" + script)},
		"broker/logs/log.go":   {Data: []byte("package logs\n\n// Append appends.\nfunc Append() {}\n")},
	}
	for _, name := range []string{"labs/lib.sh", "labs/bin/kafka-server-start.sh", "labs/bin/kafka-server-stop.sh"} {
		text, err := fs.ReadFile(glassbroker.Files, name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: text}
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, out.Close()) })
	return &trial{Options{
		Files: files, Glass: standInPath, Broker: "glass", Tools: "glass", Language: "en", Patience: time.Minute, In: out, Out: out,
	}, t}
}

var standInPath string

// The stand-in is written before any test forks, or running it could fail with "text file busy".
// Every lab here runs under a path that ps cannot print in its locale.
func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "lab-test-실습-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // the tests are over
	standInPath = filepath.Join(folder, "glass")
	if err := errors.Join(os.WriteFile(standInPath, []byte(standIn), 0o755), os.Setenv("TMPDIR", folder),
		os.Setenv("KAFKA_NODE_ID", "99"), os.Setenv("LC_ALL", "C")); err != nil {
		panic(err)
	}
	m.Run()
}

func (r *trial) run(ctx context.Context) (status int, output string) {
	lab, err := Find(r.Files, "7", r.Language)
	require.NoError(r.t, err)
	status, err = Run(ctx, lab, r.Options)
	require.NoError(r.t, err)
	return status, r.output()
}

func (r *trial) output() string {
	text, _ := os.ReadFile(r.Out.Name())
	return string(text)
}

func folderIn(output string) string {
	return regexp.MustCompile(`/\S*/glass-lab-\d+`).FindString(output)
}

func requireGone(t *testing.T, output string, count int) {
	pids := regexp.MustCompile(`pid=(\d+)`).FindAllStringSubmatch(output, -1)
	require.Len(t, pids, count, output)
	all, err := processes()
	require.NoError(t, err)
	for _, pid := range pids {
		assert.False(t, slices.ContainsFunc(all, func(p process) bool { return strconv.Itoa(p.pid) == pid[1] }), "%s is still running", pid[0])
	}
}

const leavesThreeProcesses = `
combined 1
run kafka-server-start.sh -daemon node-1/server.properties
spawn sleeper sleep 600
spawn frozen sleep 600
freeze frozen
show "pid=$(pid_of sleeper) pid=$(pid_of frozen)"
`

func TestAPassingLabLeavesNothing(t *testing.T) {
	status, output := newTrial(t, leavesThreeProcesses+`
run printf '%s\n' "it's" 'a b' ''
expect "quoted words arrive whole" "-" "$OUT" is "it's
a b"
expect "the reader's settings stay out" "-" "${KAFKA_NODE_ID:-unset}" is unset
why "Because." "-" logs.Append
finish`).run(t.Context())

	assert.Equal(t, 0, status)
	assert.Contains(t, output, `$ printf '%s\n' 'it'\''s' 'a b' ''`)
	assert.Contains(t, output, "→ logs.Append  broker/logs/log.go:4\n       → chapters/07-trial/en.md")
	assert.True(t, strings.HasSuffix(output, "\nlab-7: 2 passed, 0 failed\n"), output)
	assert.NotContains(t, output, "\x1b", "no colour off a terminal")
	assert.NoDirExists(t, folderIn(output))
	requireGone(t, output, 3)
}

func TestAFailedCheckShowsItsEvidenceAndTheLabGoesOn(t *testing.T) {
	status, output := newTrial(t, leavesThreeProcesses+`
echo 2 | while read -r n; do expect "counted from a subshell too" "-" "$n" at-least 3; done
expect "later" "-" a is a
finish`).run(t.Context())

	assert.Equal(t, 1, status)
	assert.Contains(t, output, "✗ counted from a subshell too\n      expected     at least 3\n      got          2\n"+
		"      logs         "+folderIn(output)+"/node-*/logs/server.log\n")
	assert.True(t, strings.HasSuffix(output, "\nlab-7: 1 passed, 1 failed\n"), output)
	assert.FileExists(t, filepath.Join(folderIn(output), "node-1/server.properties"))
	requireGone(t, output, 3)
}

func TestAnInterruptedLabLeavesNothing(t *testing.T) {
	r := newTrial(t, leavesThreeProcesses+`run 'echo "pid=$(sh -c "echo \$PPID")" > pid; sleep 600'`)
	ctx, interrupt := context.WithCancel(t.Context())
	var busy []byte
	go func() {
		defer interrupt()
		for deadline := time.Now().Add(time.Minute); len(busy) == 0 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			busy, _ = os.ReadFile(folderIn(r.output()) + "/pid")
		}
	}()
	status, output := r.run(ctx)

	assert.Equal(t, 130, status)
	assert.Contains(t, output, "Interrupted.")
	assert.NoDirExists(t, folderIn(output))
	requireGone(t, output+string(busy), 4)
}

func TestALabWhoseRunnerIsKilledLeavesNothingRunning(t *testing.T) {
	r := newTrial(t, leavesThreeProcesses+"finish")
	lab, err := Find(r.Files, "7", r.Language)
	require.NoError(t, err)
	w, err := newWorkspace(r.Options)
	require.NoError(t, err)
	script, err := startScript(lab.bash(w), w, r.Out)
	require.NoError(t, err)
	s := newSession(lab, r.Options, w.folder)
	t.Cleanup(func() { s.ports.Release(); assert.NoError(t, killDaemons(w.folder)) })
	s.follow(t.Context(), script)
	require.NotZero(t, serverPID(w.folder), r.output())

	// This is all that the runner's death does.
	require.NoError(t, errors.Join(script.lifeline.Close(), script.answers.Close()))
	require.NoError(t, awaitGone(func(p process) bool { return p.group == script.group || p.servesFrom(w.folder) }))
	requireGone(t, r.output(), 3)
}

func TestTheStopScriptFindsADaemon(t *testing.T) {
	status, output := newTrial(t, `
combined 1
run kafka-server-start.sh -daemon node-1/server.properties
await "it runs" - "ps -ww -o args= -p ${OUT#pid=} | grep -v -e -daemon"
run kafka-server-stop.sh --node-id 1
finish`).run(t.Context())
	assert.Equal(t, 0, status, output)
}

func TestMistakesEndTheLab(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"a command fails":      {"run 'echo oops; exit 4'", "│ oops\n  ✗ That command failed with exit status 4."},
		"a misspelt word":      {`expcet a b c is c`, "There is no such command: expcet"},
		"an unset variable":    {`show "$NOPE"`, "The script ended before it reached finish."},
		"an unknown relation":  {`expect a b c equals c`, "expect takes EN KO ACTUAL RELATION EXPECTED"},
		"a missing operand":    {`expect a b 1 between 1`, "expect takes EN KO ACTUAL RELATION EXPECTED"},
		"an undeclared node":   {`ready 5`, "the lab has declared no node 5"},
		"a node fails to rise": {"combined 1\nstart 1 'KAFKA_BROKEN=no disk'", "Node 1 stopped while starting.\n      last seen    cannot start: no disk"},
	} {
		t.Run(name, func(t *testing.T) {
			status, output := newTrial(t, c.script+"\nexpect unreached - a is a\nfinish").run(t.Context())
			assert.Equal(t, 1, status)
			assert.Contains(t, output, c.want)
			assert.Contains(t, output, "lab-7: 0 passed, 1 failed")
		})
	}
}

func TestAWaitThatRunsOutShowsWhatItLastSaw(t *testing.T) {
	r := newTrial(t, "")
	s := newSession(Lab{}, r.Options, t.TempDir())
	s.beginWait("the leader is 2")
	s.waitingSince = s.waitingSince.Add(-r.Patience)
	_, err := s.answer(t.Context(), "not-yet", []string{"prints 2 leader_of t", "3"})
	require.Error(t, err)
	s.fail(err)
	assert.Equal(t, "  ✗ Gave up after 1m0s: the leader is 2\n      condition    prints 2 leader_of t\n      last seen    3\n", r.output())
}

func TestBackgroundProcesses(t *testing.T) {
	status, output := newTrial(t, `
spawn copier "tail -f input.txt 2>/dev/null || { : >input.txt; echo one; echo two; tail -f input.txt; }"
await "two lines" "-" logged copier '^(one|two)$' 2
news copier one
expect "news filters" "-" "$OUT" is one
echo three >>input.txt
await "a third" "-" logged copier three
news copier
expect "news moves on" "-" "$OUT" is three
freeze copier
expect "frozen" "-" "$(ps -o stat= -p "$(pid_of copier)")" matches ^T
thaw copier
expect "thawed" "-" "$(ps -o stat= -p "$(pid_of copier)")" lacks T
crash copier
finished copier
expect "killed" "-" "$STATUS" is 137
combined 1
start_fails 1 KAFKA_BROKEN=on-purpose
expect "a start that is meant to fail" "-" "$STATUS $OUT" is "3 cannot start: on-purpose"
finish`).run(t.Context())
	assert.Equal(t, 0, status, output)
	assert.Contains(t, output, "lab-7: 6 passed, 0 failed")
	assert.NotContains(t, output, "Killed")
}

func TestNodesFiles(t *testing.T) {
	status, output := newTrial(t, `
controllers 100 101
brokers 1 2 a=1 b=2 group.initial.rebalance.delay.ms=7
configure 2 a=3 b
expect voters - "$(grep voters node-2/server.properties)" is "controller.quorum.voters=100@$(address 100),101@$(address 101)"
expect bootstrap - "$BOOTSTRAP" is "$(address 1),127.0.0.1:$(port 2)"
expect changed - "$(grep -E '^(a|b|group.*)=' node-2/server.properties | xargs)" is "group.initial.rebalance.delay.ms=7 a=3"
brokers 3 zookeeper.connect=127.0.0.1:1
expect zookeeper - "$(cat node-3/server.properties)" lacks process.roles
finish`).run(t.Context())
	assert.Equal(t, 0, status, output)
	assert.Contains(t, output, "lab-7: 4 passed, 0 failed")
}

func TestEventsAreShownHereAndSkippedOnKafka(t *testing.T) {
	r := newTrial(t, "")
	r.Language = "ko"
	s := newSession(Lab{}, r.Options, t.TempDir())
	require.NoError(t, os.MkdirAll(s.path("node-1/logs"), 0o755))
	log, err := os.Create(s.path("node-1/logs/server.log"))
	require.NoError(t, err)
	defer log.Close()
	for _, partition := range []string{"a-0", "a-1 (old)", "b-0"} {
		record := slog.NewRecord(time.Now(), slog.LevelInfo, "topic "+partition+" is deleted", 0)
		record.Add("kind", "topic-deleted")
		require.NoError(t, events.NewHandler(log).Handle(t.Context(), record))
	}
	require.NoError(t, s.event(t.Context(), "1", "topic-deleted", "^topic a"))
	assert.Contains(t, r.output(), "노드 1의 이벤트  a-1 (old) 토픽을 삭제합니다.\n")
	s.Language = "en"
	require.NoError(t, s.event(t.Context(), "1", "topic-deleted", "^topic a"))
	assert.Contains(t, r.output(), "node 1 says  topic a-1 (old) is deleted\n")

	s.Broker = "kafka"
	require.NoError(t, s.event(t.Context(), "1", "topic-deleted", ""))
	answer, err := s.answer(t.Context(), "glass-only", []string{"profile", "프로파일"})
	require.NoError(t, err)
	assert.Equal(t, "no", answer)
	assert.Equal(t, 2, s.skipped)
}
