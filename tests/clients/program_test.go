//go:build clients

package clients

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// program is a running client. What it prints is kept beside the nodes' logs.
type program struct {
	stage          *stage
	process        *cluster.Process
	input          io.WriteCloser
	stdout, stderr *os.File
}

func (s *stage) start(command []string, arguments ...string) *program {
	s.Helper()
	return s.startInto(nil, command, arguments...)
}

// startInto starts a program whose standard output is a file that others share, or with nil its own.
func (s *stage) startInto(stdout *os.File, command []string, arguments ...string) *program {
	s.Helper()
	s.programs++
	p := &program{stage: s}
	create := func(suffix string) *os.File {
		file, err := os.Create(fmt.Sprintf("%s/client-%d.%s", s.cluster.Spec.Dir, s.programs, suffix))
		require.NoError(s, err)
		s.Cleanup(func() { _ = file.Close() })
		return file
	}
	if stdout == nil {
		stdout = create("out")
	}
	p.stdout, p.stderr = stdout, create("err")
	cmd := exec.Command(command[0], slices.Concat(command[1:], arguments)...)
	cmd.Stdout, cmd.Stderr = p.stdout, p.stderr
	cmd.Env = append(os.Environ(), s.variables...)
	var err error
	p.input, err = cmd.StdinPipe()
	require.NoError(s, err)
	p.process, err = cluster.StartProcess(cmd)
	require.NoError(s, err)
	s.Cleanup(p.process.Kill)
	return p
}

func (p *program) send(lines []string) {
	p.stage.Helper()
	_, err := io.WriteString(p.input, strings.Join(lines, "\n")+"\n")
	require.NoError(p.stage, err, p.complaints())
}

// printed returns the whole lines of standard output so far.
func (p *program) printed() []string {
	lines := strings.Split(p.read(p.stdout), "\n")
	return lines[:len(lines)-1]
}

func (p *program) complaints() string { return p.read(p.stderr) }

func (p *program) read(file *os.File) string {
	text, err := os.ReadFile(file.Name())
	require.NoError(p.stage, err)
	return string(text)
}

// await waits for something that the program should bring about while it runs.
func (p *program) await(check func() error) {
	p.stage.Helper()
	require.NoError(p.stage, cluster.Wait(patience(p.stage), func() error {
		require.True(p.stage, p.process.Running(), "the client has ended:\n%s", p.complaints())
		return check()
	}))
}

// patience is longer than other tests', since a JVM can use theirs up just
// starting on a busy machine.
func patience(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	t.Cleanup(cancel)
	return ctx
}

// end closes the program's input and returns how it exited.
func (p *program) end() error {
	p.stage.Helper()
	_ = p.input.Close() // it is closed already if the program has ended
	err := p.process.Wait(patience(p.stage))
	require.NotErrorIs(p.stage, err, context.DeadlineExceeded, "the client does not end:\n%s", p.complaints())
	return err
}

func (p *program) finish() {
	p.stage.Helper()
	require.NoError(p.stage, p.end(), p.complaints())
}

func (p *program) stop() {
	p.stage.Helper()
	require.NoError(p.stage, p.process.Signal(syscall.SIGTERM), p.complaints())
	err := p.end()
	// After its shutdown hooks have run, a JVM exits with 128 plus the signal.
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 128+int(syscall.SIGTERM) {
		require.NoError(p.stage, err, p.complaints())
	}
}

// do has a transactional producer begin, commit or abort, and waits until it has.
func (p *program) do(step string) {
	p.stage.Helper()
	want := append(p.printed(), step)
	p.send([]string{step})
	p.await(func() error {
		if !slices.Equal(want, p.printed()) {
			return fmt.Errorf("the producer has not done its %s:\n%s", step, p.complaints())
		}
		return nil
	})
}

// requireFailure requires that the program fails, and gives the reason.
func (p *program) requireFailure(reason string) {
	p.stage.Helper()
	require.Error(p.stage, p.end(), p.complaints())
	require.Regexp(p.stage, reason, p.complaints())
}
