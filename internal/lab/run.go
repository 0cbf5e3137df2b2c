package lab

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

// Options says how a lab is run.
type Options struct {
	Files         fs.FS    // holds labs/ and broker/
	Glass         string   // the binary
	Commands      []string // its subcommands, each of which is also kafka-NAME.sh
	Broker, Tools string   // "glass" or "kafka"
	Language      Language
	Step, Keep    bool
	Watch         bool
	Patience      time.Duration // for any one command or condition
	In, Out       *os.File
}

// FromEnvironment reads BROKER, TOOLS, STEP, KEEP, WATCH and the language.
func FromEnvironment(files fs.FS, commands []string) (Options, error) {
	on := func(name string) bool { return !slices.Contains([]string{"", "0", "false", "no"}, os.Getenv(name)) }
	glass, err := os.Executable()
	o := Options{
		Files: files, Glass: glass, Commands: commands, Language: LanguageOf(os.Getenv),
		Broker: cmp.Or(os.Getenv("BROKER"), "glass"), Tools: cmp.Or(os.Getenv("TOOLS"), "glass"),
		Step: on("STEP"), Keep: on("KEEP"), Watch: on("WATCH"), Patience: 3 * time.Minute, In: os.Stdin, Out: os.Stdout,
	}
	for name, value := range map[string]string{"BROKER": o.Broker, "TOOLS": o.Tools} {
		if value != "glass" && value != "kafka" {
			return o, errors.New(o.Language.sprintf("%s is %q, and must be glass or kafka", "%s 값은 glass 또는 kafka여야 합니다. 지금 값: %q", name, value))
		}
	}
	if o.Watch && o.Broker != "glass" {
		return o, errors.New(o.Language.pick("WATCH=1 looks inside Glassbroker's processes, so it cannot go with BROKER=kafka",
			"WATCH=1은 Glassbroker 프로세스의 내부를 보는 기능이어서 BROKER=kafka와 함께 쓸 수 없습니다"))
	}
	if (o.Step || o.Keep) && !o.interactive() {
		return o, errors.New(o.Language.pick("STEP=1 and KEEP=1 need a terminal", "STEP=1과 KEEP=1은 터미널에서만 쓸 수 있습니다"))
	}
	return o, err
}

func (o Options) interactive() bool {
	return term.IsTerminal(int(o.In.Fd())) && term.IsTerminal(int(o.Out.Fd()))
}

// Run runs one lab, cleans up after it, and returns the exit status.
func Run(ctx context.Context, lab Lab, o Options) (int, error) {
	// SIGPIPE is among them so that `glass lab 1 | head` cleans up too.
	endings := []os.Signal{syscall.SIGPIPE, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	if o.Watch {
		// A write to a closed tab or to a killed node raises it as well, and must end nothing.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		endings = endings[1:]
	}
	ctx, restore := signal.NotifyContext(ctx, endings...)
	defer restore()
	w, err := newWorkspace(o)
	if err != nil {
		return 1, err
	}
	s := newSession(lab, o, w.folder)
	defer s.ports.Release()
	if o.Watch {
		// The page outlasts a Ctrl-C that is meant for the shell of KEEP=1.
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		if s.watch, err = s.startWatch(serving); err != nil {
			return 1, errors.Join(err, os.RemoveAll(w.folder))
		}
		s.holdForWatcher(ctx, s.pick("Open it, then press Enter to begin. With STEP=1 the lab waits before each command.",
			"페이지를 연 뒤 Enter를 누르면 시작합니다. STEP=1을 함께 쓰면 명령마다 기다립니다."))
	}
	script, err := startScript(lab.bash(w), w, o.Out)
	if err != nil {
		return 1, errors.Join(err, os.RemoveAll(w.folder))
	}

	s.follow(ctx, script)
	s.screen.rest()
	interrupted := ctx.Err() != nil
	if o.Keep && !interrupted {
		err = s.keep(w, script)
	} else if o.Watch && !interrupted {
		s.holdForWatcher(ctx, s.pick("The page shows the cluster as the lab left it. Press Enter to clean up.",
			"실습이 끝난 상태의 클러스터를 페이지에서 볼 수 있습니다. Enter를 누르면 모두 정리합니다."))
	}
	err = errors.Join(err, script.end(), killDaemons(w.folder))
	if s.failed == 0 {
		err = errors.Join(err, os.RemoveAll(w.folder))
	}
	s.summarize(interrupted)
	switch {
	case interrupted:
		return 130, err
	case s.failed > 0 || err != nil:
		return 1, err
	}
	return 0, nil
}

// script is the running bash.
type script struct {
	group    int
	requests chan []string
	answers  *os.File
	lifeline *os.File // never written: lib.sh watches for its end
	exited   chan struct{}
}

func (l Lab) bash(w workspace) *exec.Cmd {
	return exec.Command("bash", filepath.Join(w.folder, ".lab/labs", l.Folder, "lab.sh"))
}

func startScript(bash *exec.Cmd, w workspace, out *os.File) (*script, error) {
	lifelineEnd, lifeline, err1 := os.Pipe()
	requests, requestsEnd, err2 := os.Pipe()
	answersEnd, answers, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	defer lifelineEnd.Close()
	defer requestsEnd.Close()
	defer answersEnd.Close()

	bash.Dir, bash.Env, bash.Stdout, bash.Stderr = w.folder, w.environment, out, out
	bash.ExtraFiles = []*os.File{7 - 3: lifelineEnd, 8 - 3: requestsEnd, 9 - 3: answersEnd}
	bash.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := bash.Start(); err != nil {
		return nil, err
	}
	s := &script{bash.Process.Pid, make(chan []string), answers, lifeline, make(chan struct{})}
	go func() {
		_ = bash.Wait() // what counts is whether the script reached finish
		close(s.exited)
	}()
	go s.read(requests)
	return s, nil
}

// read parses requests: a count, then so many fields, each ended by a zero byte.
func (s *script) read(pipe *os.File) {
	defer pipe.Close()
	reader := bufio.NewReader(pipe)
	field := func() string {
		text, _ := reader.ReadString(0) // at the end there is no count, which stops the loop
		return strings.TrimSuffix(text, "\x00")
	}
	for {
		count, err := strconv.Atoi(field())
		if err != nil || count < 1 {
			return
		}
		request := make([]string, count)
		for i := range request {
			request[i] = field()
		}
		select {
		case s.requests <- request:
		case <-s.exited:
			return
		}
	}
}

func (s *script) end() error {
	defer s.lifeline.Close()
	defer s.answers.Close()
	_ = syscall.Kill(-s.group, syscall.SIGKILL) // fails only if nothing is left
	<-s.exited
	return awaitGone(func(p process) bool { return p.group == s.group })
}

// keep opens a shell beside the running cluster.
func (s *session) keep(w workspace, script *script) error {
	// A script that was stopped half-way still waits for an answer. Without one
	// it exits, and on its way out writes down its variables.
	_ = script.answers.Close()
	select {
	case <-script.exited:
	case <-time.After(time.Second):
	}
	s.screen.gap()
	s.screen.paragraph("  ", bold, s.pick("The cluster is still up, and the tools are on PATH. Type exit to clean up.",
		"클러스터가 계속 실행 중이고 도구는 PATH에 있습니다. exit를 입력하면 모두 정리합니다."))
	s.screen.paragraph("  ", dim, "kafka-topics.sh --bootstrap-server $BOOTSTRAP --list")
	s.screen.gap()
	shell := exec.Command("bash", "--noprofile", "--norc", "-i")
	variables, _ := os.ReadFile(filepath.Join(w.folder, ".lab/variables"))
	shell.Env = slices.DeleteFunc(strings.Split(string(variables), "\x00"), func(variable string) bool {
		return !strings.Contains(variable, "=") || strings.HasPrefix(variable, "BASH") || strings.HasPrefix(variable, "SHELLOPTS=")
	})
	shell.Env = slices.Concat(shell.Env, w.environment, []string{
		"BOOTSTRAP=" + s.bootstrap(), "PS1=lab-" + strconv.Itoa(s.lab.Number) + "$ ",
		"HISTFILE=" + filepath.Join(w.folder, ".lab/history"), "BASH_SILENCE_DEPRECATION_WARNING=1",
	})
	shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr = w.folder, s.In, s.Out, s.Out
	if err := shell.Start(); err != nil {
		return err
	}
	ending, restore := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer restore()
	defer context.AfterFunc(ending, func() { _ = shell.Process.Signal(syscall.SIGHUP) })()
	_ = shell.Wait() // its status is that of the reader's last command
	return nil
}
