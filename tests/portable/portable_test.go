// Package portable keeps what does not work on a Mac out of the scripts and the source,
// since the tests are mostly run on Linux.
package portable

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

// rule forbids the lines that match its pattern, apart from those that match unless.
type rule struct {
	why, pattern, unless string
	examples             []string
}

func (r rule) matcher() func(line string) bool {
	pattern, unless := regexp.MustCompile(r.pattern), regexp.MustCompile(r.unless)
	return func(line string) bool {
		return pattern.MatchString(line) && (r.unless == "" || !unless.MatchString(line))
	}
}

// command matches where a command's name begins.
const command = `(^\s*|[|;&("]\s*|\b(do|then|if|run|try|exec|xargs) )`

var bash32 = []rule{
	{"it expands the braces before it runs the list", `[<>]\(.*\{[^}]*(\.\.|,)`, "", []string{`read a < <(for _ in {1..40}; do :; done)`}},
	{"it ends the substitution at the first pattern", `[$<]\(.*\bcase .* in [^(]`, "", []string{`a=$(case $b in c) :;; esac)`}},
	{"it has no such builtin", command + `(mapfile|readarray|coproc)\b`, "", []string{`mapfile -t a <b`, `a | readarray b`}},
	{"it has no such attribute", `\b(declare|local|typeset) +-[a-z]*[Agnlu]`, "", []string{`declare -A a`, `local -n a=b`}},
	{"it has no such option", `\bwait -[nfp]|\bread( -\w+)* -(\w*[iN]|t *[0-9]*\.)|\bshopt -s (globstar|lastpipe|inherit_errexit)|\[ -v `, "",
		[]string{`wait -n`, `read -r -t 0.1 a`, `shopt -s globstar`, `[[ -v a ]]`}},
	{"it has no such expansion", `\$\{\w+(\[[^]]*\])?(\^|,|@\w\})|\$\{\w+\[-|\$\{\w+:\d+:-\d|\{\d+\.\.\d+\.\.|\{0\d+\.\.`, "",
		[]string{`${a,,}`, `${a[0]^^}`, `${a@Q}`, `${a[-1]}`, `${a:0:-1}`, `{1..9..2}`, `{01..10}`}},
	{"it has no such operator", `\|&|&>>|;;?&|(^|\s)\{\w+\}[<>]`, "", []string{`a |& b`, `a &>>b`, `a) b ;&`, `exec {fd}<>a`}},
	{"it has no such variable or escape", `\b(BASHPID|EPOCHSECONDS|EPOCHREALTIME|SRANDOM)\b|%\([^)]*\)T|\$'[^']*\\u[0-9a-fA-F]`, "",
		[]string{`$BASHPID`, `printf '%(%s)T'`, `$'\u00e9'`}},
	{"in a UTF-8 locale on macOS it reads the next byte as part of the name; write ${name}", `\$[A-Za-z_]\w*[^\x00-\x7f]`, "",
		[]string{`"$count개"`}},
}

var bsdTools = []rule{
	{"in a UTF-8 locale, grep finds nothing after an invalid byte; put LC_ALL=C before it",
		`\bgrep( -\w+)* -\w*a|\bgrep [^|]*(/data/|__cluster_metadata)`, `LC_ALL=C grep|\.properties$`,
		[]string{`grep -a -o x f`, `grep -r -l x node-1/data/t-0`}},
	{"macOS has no such program", command + `(timeout|tac|nproc|flock|setsid|shuf|md5sum|stdbuf|ss) `, "", []string{`timeout 5 a`, `a | tac >b`}},
	{"that option is GNU's", `\b(sed( -\w+)* -[irz]|grep( -\w+)* -\w*P|stat -c|date (-d|\S*%N)|head -[nc] *-\d|xargs -d|du -\w*b|find .* -printf|base64 -w)\b`, "",
		[]string{`sed -i s/a/b/ f`, `grep -oP a`, `stat -c %s f`, `date +%s%N`, `head -n -1`, `find . -printf a`}},
}

func check(t *testing.T, rules []rule, files []string) {
	require.NotEmpty(t, files)
	matchers := make([]func(string) bool, len(rules))
	for i, r := range rules {
		matchers[i] = r.matcher()
		for _, example := range r.examples {
			assert.True(t, matchers[i](example), "the rule misses its own example: %s", example)
		}
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for number, line := range strings.Split(string(text), "\n") {
			line = strings.TrimSpace(line)
			for i, breaks := range matchers {
				if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") && breaks(line) {
					t.Errorf("%s:%d: %s\n%s", file, number+1, rules[i].why, line)
				}
			}
		}
	}
}

// scripts lists those that run on a user's own machine.
func scripts(t *testing.T) (files []string) {
	for _, pattern := range []string{"labs/*.sh", "labs/*/lab.sh", "labs/bin/*", "incidents/*.sh", "tests/incidents/*.sh", "scripts/*.sh", "scripts/kafka/bin/*", "docker/*.sh"} {
		found, _ := filepath.Glob(filepath.Join(root, pattern))
		require.NotEmpty(t, found, pattern)
		files = append(files, found...)
	}
	return files
}

func TestScriptsKeepToBash32(t *testing.T) { check(t, bash32, scripts(t)) }

func TestScriptsKeepToBSDTools(t *testing.T) { check(t, bsdTools, scripts(t)) }

func TestDescriptorsAreListedWithoutAStat(t *testing.T) {
	var files []string
	for _, folder := range []string{"broker", "client", "cmd", "internal", "tests"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && filepath.Base(path) != "portable_test.go" {
				files = append(files, path)
			}
			return err
		}))
	}
	check(t, []rule{{"on macOS this stops at the first kqueue; use Readdirnames", `(ReadDir|Glob|Walk|WalkDir)\("/dev/fd`, "",
		[]string{`os.ReadDir("/dev/fd")`}}}, files)
}

func TestKafkasStopScriptFindsItsBrokerUnderAKoreanPathInAnyLocale(t *testing.T) {
	logs := filepath.Join(t.TempDir(), "로그")
	require.NoError(t, os.Mkdir(logs, 0o755))
	standIn := exec.CommandContext(t.Context(), "bash", "-c", "read -r _", "java", "-Dkafka.logs.dir="+logs, "kafka.Kafka")
	input, err := standIn.StdinPipe()
	require.NoError(t, err)
	defer input.Close()
	require.NoError(t, standIn.Start())
	require.NoError(t, os.WriteFile(filepath.Join(logs, "kafkaServer.pid"), []byte(strconv.Itoa(standIn.Process.Pid)), 0o644))

	stop := exec.Command("bash", filepath.Join(root, "scripts/kafka/bin/kafka-server-stop.sh"))
	stop.Env = append(stop.Environ(), "LOG_DIR="+logs, "LC_ALL=C")
	output, err := stop.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.EqualError(t, standIn.Wait(), "signal: terminated")
}
