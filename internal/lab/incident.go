package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// shellCommands are what an incident adds to the learner's PATH. Each comes back to Do.
var shellCommands = []string{"report", "service", "check", "hint", "explain"}

// shellCommand sets the variables again, since a learner may well use BROKER for an address.
const shellCommand = `#!/usr/bin/env bash
BROKER=%s TOOLS=%s STEP= KEEP= WATCH= exec glass incident %d --word=%s "${@/#/--word=}"
`

// shellStartup ends the learner's background jobs with the shell. On a terminal each has
// a process group of its own, which bash would leave running.
const shellStartup = `trap 'for job in $(jobs -p); do kill -KILL -- "-$job"; done 2>/dev/null' EXIT
PS1='incident-%d$ '
`

// Run sets the incident up, gives the learner a shell, and cleans up when that ends.
// If the input is not a terminal the shell reads it as a script, and its status is returned.
func (i Incident) Run(ctx context.Context, o Options) (int, error) {
	seed := cmp.Or(os.Getenv("GLASS_SEED"), strconv.Itoa(1+rand.IntN(99999)))
	number, err := strconv.ParseUint(seed, 10, 30)
	if err != nil {
		return 1, errors.New(o.Language.sprintf("GLASS_SEED is %q, and must be a number of up to nine digits",
			"GLASS_SEED 값은 9자리 이하의 숫자여야 합니다. 지금 값: %q", seed))
	}
	ctx, restore := untilSignal(ctx)
	defer restore()
	w, err := newWorkspace(o)
	if err != nil {
		return 1, err
	}
	w.environment = append(w.environment, fmt.Sprint("LAB_SEED=", number))
	s := i.newSession(o, w.folder)
	defer s.ports.Release()

	names := map[string]string{"glass": "Glassbroker", "kafka": "Apache Kafka"}
	s.screen.gap()
	s.screen.paragraph("", bold, o.Language.sprintf("Incident %d · %s", "장애 대응 %d · %s", i.Number, s.pick(i.English, i.Korean)))
	s.screen.paragraph("", dim, o.Language.sprintf("broker: %s · tools: %s · seed: %d · folder: %s", "브로커: %s · 도구: %s · 시드: %d · 폴더: %s",
		names[o.Broker], names[o.Tools], number, w.folder))

	status, err := s.play(ctx, w)
	err = errors.Join(err, killDaemons(w.folder))
	if s.failed > 0 {
		s.screen.line(s.pick("Logs and data were kept in ", "로그와 데이터를 남겨 두었습니다: ") + w.folder)
		return 1, err
	}
	verdict := s.screen.paint(yellow, fmt.Sprintf("incident-%d: not solved", i.Number))
	if exists(s.path(solvedInThisRun)) {
		verdict = s.screen.paint(green, fmt.Sprintf("incident-%d: solved", i.Number))
	}
	if err := errors.Join(err, os.RemoveAll(w.folder)); err != nil {
		return 1, err
	}
	s.screen.gap()
	s.screen.paragraph("", dim, s.pick("The cluster has been stopped, and its folder removed.", "클러스터를 종료하고 폴더를 삭제했습니다."))
	s.screen.line(verdict)
	if ctx.Err() != nil {
		return 130, nil
	}
	return status, nil
}

// Do runs one command of the learner's shell, such as check. It is a process of its own,
// so that pipes and Ctrl-C act on it as on any other command.
func (i Incident) Do(ctx context.Context, o Options, words []string) (int, error) {
	w := workspace{folder: os.Getenv("LAB_DIR"), environment: os.Environ()}
	if w.folder == "" || !slices.Contains(shellCommands, words[0]) {
		return 1, errors.New(o.Language.pick("this works only in an incident's shell", "장애 대응 문제의 셸 안에서만 쓸 수 있습니다"))
	}
	ctx, restore := untilSignal(ctx)
	defer restore()
	s := i.newSession(o, w.folder)
	script, err := startScript(i.bash(words...), w, o.Out)
	if err != nil {
		return 1, err
	}
	// A line releases lib.sh from its watch: the cluster must outlive this process.
	_, err = script.lifeline.WriteString("\n")
	s.follow(ctx, script)
	s.screen.rest()
	err = errors.Join(err, script.end())
	if ctx.Err() != nil {
		return 130, err
	}
	return min(s.failed, 1), err
}

func (i Incident) newSession(o Options, folder string) *session {
	o.Step = false // there are no commands to show
	s := newSession(Lab{}, o, folder)
	s.incident = &i
	return s
}

// bash takes the script from its input, so the answers are in no file and on no command line.
func (i Incident) bash(arguments ...string) *exec.Cmd {
	bash := exec.Command("bash", append([]string{"-c", `eval "$(cat)"`, "incident"}, arguments...)...)
	bash.Stdin = strings.NewReader(i.script)
	return bash
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	// A write to a node that the learner has stopped raises SIGPIPE, and must end nothing.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
}

// play is the life of the script that owns the cluster and the services.
func (s *session) play(ctx context.Context, w workspace) (status int, err error) {
	if err := s.furnish(); err != nil {
		return 1, err
	}
	// What a lab would show gives the fault away. It goes to a file that has no name.
	transcript, err := os.Create(s.path(".lab/transcript"))
	if err != nil {
		return 1, err
	}
	defer transcript.Close()
	if err := os.Remove(transcript.Name()); err != nil {
		return 1, err
	}
	if s.Watch {
		serving, stop := context.WithCancel(ctx)
		defer stop()
		if s.watch, err = s.startWatch(serving); err != nil {
			return 1, err
		}
	}
	script, err := startScript(s.incident.bash("set-up"), w, transcript)
	if err != nil {
		return 1, err
	}
	defer func() { err = errors.Join(err, script.end()) }()

	s.setUp(ctx, script, transcript)
	if s.failed > 0 || ctx.Err() != nil {
		return 1, nil
	}
	if s.Watch {
		s.screen.line(s.pick("Live view: ", "라이브 뷰: ") + s.screen.paint(bold, s.watch.url))
	}
	return s.shell(ctx, w)
}

// furnish adds the shell's commands, and takes out the labs, which explain the same faults.
func (s *session) furnish() error {
	labs, err := fs.Glob(os.DirFS(s.folder), ".lab/labs/[0-9][0-9]-*")
	for _, lab := range labs {
		err = errors.Join(err, os.RemoveAll(s.path(lab)))
	}
	for _, name := range shellCommands {
		text := fmt.Sprintf(shellCommand, s.Broker, s.Tools, s.incident.Number, name)
		err = errors.Join(err, os.WriteFile(s.path(filepath.Join(".lab/bin", name)), []byte(text), 0o755))
	}
	return errors.Join(err, os.WriteFile(s.path(".lab/bashrc"), fmt.Appendf(nil, shellStartup, s.incident.Number), 0o644))
}

// setUp follows the script unseen, until it says that the incident is open. Only a failure shows the transcript.
func (s *session) setUp(ctx context.Context, script *script, transcript *os.File) {
	visible, watch := s.screen, s.watch
	visible.busy(s.pick("Starting the cluster and its applications", "클러스터와 애플리케이션을 시작하는 중"))
	s.screen, s.watch = newScreen(transcript), nil
	settingUp, open := context.WithCancel(ctx)
	defer open()
	s.open = open
	s.follow(settingUp, script)
	s.screen, s.watch = visible, watch
	visible.rest()
	watch.observe(s.nodes, "declare")
	if s.failed > 0 {
		visible.paragraph("", red, s.pick("The incident could not be set up:", "장애 상황을 준비하지 못했습니다."))
		_, _ = io.Copy(s.Out, io.NewSectionReader(transcript, 0, 1<<20)) // there is nowhere else to report to
	}
}

// shell shows the report, and is the learner's until it exits.
func (s *session) shell(ctx context.Context, w workspace) (int, error) {
	environment := slices.Concat(w.environment, []string{
		"BOOTSTRAP=" + s.bootstrap(), "HISTFILE=" + s.path(".lab/history"), "BASH_SILENCE_DEPRECATION_WARNING=1",
	})
	report := exec.Command(s.path(".lab/bin/report"))
	report.Env, report.Stdin, report.Stdout, report.Stderr = environment, s.In, s.Out, s.Out
	if err := report.Run(); err != nil && ctx.Err() == nil {
		return 1, fmt.Errorf("report: %w", err)
	}

	typed := term.IsTerminal(int(s.In.Fd()))
	shell := exec.Command("bash", "--noprofile", "--rcfile", s.path(".lab/bashrc"), "-i")
	if !typed {
		shell = exec.Command("bash", "-s")
		shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	shell.Dir, shell.Env, shell.Stdin, shell.Stdout, shell.Stderr = w.folder, environment, s.In, s.Out, s.Out
	if err := shell.Start(); err != nil {
		return 1, err
	}
	// The shell leads a process group either way. On a terminal it passes SIGHUP on to its jobs.
	group := shell.Process.Pid
	defer context.AfterFunc(ctx, func() { _ = shell.Process.Signal(syscall.SIGHUP) })()
	_ = shell.Wait()                          // its status is that of the learner's last command
	_ = syscall.Kill(-group, syscall.SIGKILL) // fails only if nothing is left
	err := awaitGone(func(p process) bool { return p.group == group })
	if typed {
		return 0, err
	}
	return shell.ProcessState.ExitCode(), err
}
