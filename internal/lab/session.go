package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"glassbroker/internal/cluster"
)

const pollInterval = 100 * time.Millisecond

// session is the runner's side of one lab.
type session struct {
	Options
	lab      Lab
	folder   string
	screen   *screen
	keyboard *bufio.Reader
	ports    cluster.Ports
	nodes    []*node
	voters   string
	watch    *watch
	incident *Incident // nil in a lab
	open     func()    // ends an incident's setting up

	steps, passed, failed, skipped int
	finished, hurried              bool
	waitingFor                     string
	waitingSince                   time.Time
}

func newSession(lab Lab, o Options, folder string) *session {
	return &session{
		Options: o, lab: lab, folder: folder, screen: newScreen(o.Out),
		keyboard: bufio.NewReader(o.In),
	}
}

func (s *session) pick(english, korean string) string { return s.Language.pick(english, korean) }

// failure is an error that has lines of evidence to show.
type failure struct {
	what    string
	details [][2]string // a label and a text
}

func (f failure) Error() string { return f.what }

// follow answers the script until it ends, or until going on would make no sense.
func (s *session) follow(ctx context.Context, script *script) {
	for {
		var err error
		select {
		case request := <-script.requests:
			s.linger(ctx, request[0])
			s.announce(request[0], request[1:])
			var answer string
			if answer, err = s.answer(ctx, request[0], request[1:]); err == nil {
				s.watch.observe(s.nodes, request[0])
				_, err = script.answers.WriteString(answer + "\x00")
			}
		case <-script.exited:
			if s.finished {
				return
			}
			err = errors.New(s.pick("The script ended before it reached finish.", "스크립트가 finish에 이르기 전에 끝났습니다."))
		case <-time.After(s.Patience):
			printed, _ := os.ReadFile(s.path(".lab/out"))
			err = failure{s.Language.sprintf("A command has not ended after %v.", "명령이 %v 동안 끝나지 않았습니다.", s.Patience),
				[][2]string{{s.pick("last seen", "마지막 출력"), string(printed)}}}
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.fail(err)
			return
		}
	}
}

// answer does one request of lib.sh. An error ends the lab.
func (s *session) answer(ctx context.Context, verb string, a []string) (string, error) {
	switch verb {
	case "title", "step", "say", "predict", "belief", "why":
		if len(a) < 2 {
			return "", fmt.Errorf("%s needs a text in English and one in Korean", verb)
		}
		s.tell(ctx, verb, s.pick(a[0], a[1]), a[2:])
	case "command":
		s.command(ctx, a[0], "")
	case "hurry":
		s.hurry(ctx)
	case "output":
		s.screen.output("", a[0])
	case "news":
		s.screen.output(a[0], a[1])
	case "glass-only":
		if s.Broker != "glass" {
			s.skip(s.pick(a[0], a[1]))
			return "no", nil
		}
	case "event":
		return "", s.event(ctx, a[0], a[1], a[2])
	case "expect":
		return "", s.expect(a)
	case "waiting":
		s.beginWait(s.pick(a[0], a[1]))
	case "not-yet":
		return "", s.notYet(ctx, [2]string{s.pick("condition", "조건"), a[0]}, [2]string{s.pick("last seen", "마지막 출력"), a[1]})
	case "waited":
		return strconv.FormatInt(s.endWait().Milliseconds(), 10), nil
	case "now":
		return strconv.FormatInt(time.Now().UnixMilli(), 10), nil
	case "port":
		from, _ := strconv.Atoi(a[0])
		port, err := s.reservePort(from)
		return strconv.Itoa(port), err
	case "declare":
		err := s.declare(a[0], a[1:])
		return s.bootstrap() + " " + s.voters, err
	case "configure":
		return "", s.configure(a)
	case "ready":
		return "", s.ready(ctx, a)
	case "partition":
		return s.partition(ctx, a[0], a[1], a[2]), nil
	case "signal":
		return "", s.signal(ctx, a[0], a[1:])
	case "finished":
		return s.awaitExit(ctx, a[0], a[1])
	case "failed":
		return "", errors.New(s.Language.sprintf("That command failed with exit status %s.", "명령이 실패했습니다. 종료 코드: %s", a[0]))
	case "unknown":
		return "", errors.New(s.Language.sprintf("There is no such command: %s", "없는 명령입니다: %s", a[0]))
	case "finish":
		s.finished = true
	default:
		if s.incident != nil {
			return s.answerIncident(ctx, verb, a)
		}
		return "", fmt.Errorf("lib.sh asked for %q, which the runner does not know", verb)
	}
	return "", nil
}

func (s *session) beginWait(what string) {
	s.waitingFor, s.waitingSince = what, time.Now()
	s.screen.busy(what)
}

// notYet pauses before the next try, or gives up with the evidence.
func (s *session) notYet(ctx context.Context, evidence ...[2]string) error {
	if time.Since(s.waitingSince) > s.Patience {
		return failure{s.Language.sprintf("Gave up after %v: %s", "%v 동안 기다리다 포기했습니다: %s", s.Patience, s.waitingFor), evidence}
	}
	time.Sleep(pollInterval)
	return ctx.Err()
}

func (s *session) endWait() time.Duration {
	waited := time.Since(s.waitingSince)
	s.screen.paragraph("  "+s.screen.paint(dim, "⋯ "), dim, s.Language.sprintf("%s (%.1f s)", "%s (%.1f초)", s.waitingFor, waited.Seconds()))
	return waited
}

func (s *session) fail(err error) {
	s.failed++
	s.screen.paragraph("  "+s.screen.paint(red, "✗ "), red, err.Error())
	var f failure
	errors.As(err, &f)
	details := f.details
	if len(s.nodes) > 0 {
		details = append(details, [2]string{s.pick("logs", "로그"), s.path("node-*/logs/server.log")})
	}
	for _, detail := range details {
		s.screen.detail(detail[0], strings.TrimSpace(detail[1]))
	}
}
