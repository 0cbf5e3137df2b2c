//go:build byhand || external

package byhand

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// makefile stands in for the real one. The binary is built once for all
// chapters, and Kafka has been fetched by `make test-java`.
const makefile = `build:
	@mkdir -p bin && ln -f glass bin/glass && bin/glass link bin
kafka:
	@test -d .kafka/libs
`

// reader has a checkout of its own, in which every port is replaced by a free one.
type reader struct {
	t        *testing.T
	checkout string
	ports    cluster.Ports
	decades  map[string]string // "909" is "1234" when 9090 to 9099 are 12340 to 12349
	shells   []*terminal
}

func newReader(t *testing.T) *reader {
	checkout, err := os.MkdirTemp(harness.Scratch(), "checkout-") //nolint:usetesting // a failure keeps the logs
	require.NoError(t, err)
	r := &reader{t: t, checkout: checkout, decades: map[string]string{}}
	t.Cleanup(r.leave)

	require.NoError(t, os.Link(harness.Glass(t), filepath.Join(checkout, "glass")))
	require.NoError(t, os.WriteFile(filepath.Join(checkout, "Makefile"), []byte(makefile), 0o644))
	require.NoError(t, os.Mkdir(filepath.Join(checkout, "config"), 0o755))
	files, err := filepath.Glob(filepath.Join(harness.Root(), "config", "*.properties"))
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(checkout, "config", filepath.Base(file)), []byte(r.withFreePorts(string(text))), 0o644))
	}
	r.copyExamples()
	return r
}

// copyExamples takes them from the binary's copy, which has nothing that Maven built.
func (r *reader) copyExamples() {
	require.NoError(r.t, fs.WalkDir(glassbroker.Files, "examples", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.Mkdir(filepath.Join(r.checkout, name), 0o755)
		}
		text, err := glassbroker.Files.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(r.checkout, name), []byte(r.withFreePorts(string(text))), 0o644)
	}))
}

// port matches localhost:9092, clientPort=2181 and localhost:919$id. Blocks
// compute a port's last digit, so ports are replaced ten at a time.
var port = regexp.MustCompile(`(:|Port=)(\d{3})(\d\b|\$)`)

func (r *reader) withFreePorts(text string) string {
	return port.ReplaceAllStringFunc(text, func(match string) string {
		parts := port.FindStringSubmatch(match)
		if r.decades[parts[2]] == "" {
			r.decades[parts[2]] = r.reserveDecade()
		}
		return parts[1] + r.decades[parts[2]] + parts[3]
	})
}

// reserveDecade takes ten free ports that differ only in their last digit, and returns the other digits.
func (r *reader) reserveDecade() string {
	last, err := r.ports.Reserve()
	require.NoError(r.t, err)
	for inRow := 1; inRow < 10 || last%10 != 9; inRow++ {
		next, err := r.ports.ReserveFrom(last + 1)
		require.NoError(r.t, err)
		if next != last+1 {
			inRow = 0
		}
		last = next
	}
	return strconv.Itoa(last / 10)
}

// follow pastes a section's blocks in order, and holds each to its promise.
func (r *reader) follow(blocks []string, promises []promise) {
	require.Len(r.t, blocks, len(promises), "each block needs a promise")
	var server *terminal
	shell := r.openTerminal()
	for i, block := range blocks {
		shell.paste(r.withFreePorts(block))
		var output string
		if keepsTheTerminal(block) {
			output = shell.await(serverStarted)
			server, shell = shell, r.openTerminal()
		} else {
			output = shell.await(prompt)
		}
		require.NotContains(r.t, output, commandFailed, "block %d:\n%s", i+1, block)
		for _, pattern := range promises[i].prints {
			require.Regexp(r.t, r.withFreePorts(pattern), output, "block %d:\n%s", i+1, block)
		}
		if promises[i].serverPrints != "" {
			server.await(regexp.MustCompile(promises[i].serverPrints))
		}
	}
	if server != nil {
		require.NotContains(r.t, server.await(prompt), commandFailed, "the server's terminal")
	}
	harness.WaitFor(r.t, "what the section left running", []int(nil), r.daemons)
}

var (
	serverStart   = regexp.MustCompile(`-server-start\.sh +(\S+)`)
	serverStarted = regexp.MustCompile(`node \d+ has started`)
)

// keepsTheTerminal reports whether a block runs a server in the foreground, so that the reader opens another.
func keepsTheTerminal(block string) bool {
	return slices.ContainsFunc(serverStart.FindAllStringSubmatch(block, -1), func(start []string) bool { return start[1] != "-daemon" })
}

// daemons lists the processes that work in this checkout, other than the shells.
func (r *reader) daemons() (pids []int) {
	listing, err := exec.Command("lsof", "-w", "-t", "-a", "-d", "cwd", r.checkout).Output()
	if _, foundNone := err.(*exec.ExitError); !foundNone { //nolint:errorlint // Output does not wrap it
		require.NoError(r.t, err)
	}
	for field := range strings.FieldsSeq(string(listing)) {
		pid, err := strconv.Atoi(field)
		require.NoError(r.t, err)
		if !slices.ContainsFunc(r.shells, func(shell *terminal) bool { return shell.bash.Process.Pid == pid }) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// leave ends whatever a failed block has left behind.
func (r *reader) leave() {
	for _, shell := range r.shells {
		_ = syscall.Kill(-shell.bash.Process.Pid, syscall.SIGKILL) // it may have exited
		_ = shell.bash.Wait()                                      // it was killed
	}
	for _, pid := range r.daemons() {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have exited
	}
	r.ports.Release()
}

// terminal is one shell, which keeps its variables and jobs from block to block.
type terminal struct {
	t        *testing.T
	bash     *exec.Cmd
	keyboard io.Writer
	screen   string // a file
	seen     int    // how much of it has been awaited
}

const commandFailed = "<<failed"

var (
	prompt = regexp.MustCompile(`<<prompt>>`)
	// notAReaders matches the variables that configure a broker, and those of the make that runs this test.
	notAReaders = regexp.MustCompile(`^(KAFKA_|LOG_DIR=|MAKE)`)
)

func (r *reader) openTerminal() *terminal {
	screen, err := os.CreateTemp(r.checkout, "terminal-")
	require.NoError(r.t, err)
	defer screen.Close()
	bash := exec.Command("bash")
	bash.Dir = r.checkout
	bash.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return notAReaders.MatchString(variable)
	})
	bash.Stdout = screen
	bash.Stderr = screen
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	keyboard, err := bash.StdinPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, bash.Start())

	shell := &terminal{t: r.t, bash: bash, keyboard: keyboard, screen: screen.Name()}
	r.shells = append(r.shells, shell)
	// As in a real terminal, a command that fails does not stop the next.
	_, err = fmt.Fprintf(keyboard, "set -E -o pipefail; trap 'echo \"%s with $?: $BASH_COMMAND\" >&2' ERR\n", commandFailed)
	require.NoError(r.t, err)
	return shell
}

// paste gives the shell a whole block at once, with no pause between its commands.
func (s *terminal) paste(block string) {
	_, err := fmt.Fprintf(s.keyboard, "{\n%s} </dev/null\necho '%s'\n", block, prompt)
	require.NoError(s.t, err)
}

// await waits for some output, and returns all that is new up to there.
func (s *terminal) await(pattern *regexp.Regexp) (output string) {
	harness.Wait(s.t, func() error {
		screen, err := os.ReadFile(s.screen)
		require.NoError(s.t, err)
		screen = screen[s.seen:]
		found := pattern.FindIndex(screen)
		if found == nil {
			require.False(s.t, bytes.Contains(screen, []byte(prompt.String())), "it ended without %q:\n%s", pattern, screen)
			return fmt.Errorf("no %q in:\n%s", pattern, screen)
		}
		output = string(screen[:found[1]])
		s.seen += found[1]
		return nil
	})
	return output
}
