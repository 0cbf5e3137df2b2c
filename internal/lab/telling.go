package lab

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"glassbroker/internal/korean"
	"glassbroker/internal/source"
)

// tell prints the lab's own words.
func (s *session) tell(ctx context.Context, verb, text string, functions []string) {
	screen := s.screen
	screen.gap()
	switch verb {
	case "title":
		screen.paragraph("", bold, s.Language.sprintf("Lab %d · %s", "실습 %d · %s", s.lab.Number, text))
		names := map[string]string{"glass": "Glassbroker", "kafka": "Apache Kafka"}
		screen.paragraph("", dim, s.Language.sprintf("broker: %s · tools: %s · folder: %s", "브로커: %s · 도구: %s · 폴더: %s",
			names[s.Broker], names[s.Tools], s.folder))
	case "step":
		s.steps, s.hurried = s.steps+1, false
		screen.heading(fmt.Sprintf("%d. %s", s.steps, text))
	case "say":
		screen.paragraph("  ", plain, text)
	case "predict":
		screen.paragraph("  "+screen.paint(yellow, s.pick("Predict  ", "예상해 보세요  ")), plain, text)
		s.pause(ctx, s.pick("Press Enter when you have an answer.", "답을 정했으면 Enter를 누르세요."))
	case "belief":
		screen.paragraph("  "+screen.paint(yellow, s.pick("Often said  ", "흔한 오해  ")), plain, text)
	case "why":
		label := s.pick("Why  ", "이유  ")
		screen.paragraph("  "+screen.paint(magenta, label), plain, text)
		margin := strings.Repeat(" ", 2+width(label)) + screen.paint(magenta, "→ ")
		for _, function := range functions {
			if found, err := source.Find(s.Files, function); err == nil {
				function += screen.paint(dim, fmt.Sprintf("  %s:%d", found.File, found.Line))
			}
			screen.line(margin + function)
		}
		screen.line(margin + screen.paint(dim, s.chapter()))
	}
	screen.gap()
}

func (s *session) chapter() string {
	return fmt.Sprintf("chapters/%s/%s.md", s.lab.Folder, s.Language)
}

func (s *session) command(ctx context.Context, line, remark string) {
	s.screen.command(line, remark)
	shown := strings.TrimSuffix(line+" # "+remark, " # ")
	if s.Step && !s.hurried {
		s.watch.present("next", shown, shown)
		s.pause(ctx, s.pick("Press Enter to run it.", "Enter를 누르면 실행합니다."))
	}
	s.watch.present("command", shown, shown)
	s.screen.busy("")
}

// hurry gives STEP=1 one pause for the rest of a step whose commands race a timeout.
func (s *session) hurry(ctx context.Context) {
	if s.Step && !s.hurried {
		s.pause(ctx, s.pick("Timing matters here. Press Enter to run the rest of this step.", "타이밍이 중요합니다. Enter를 누르면 이 단계를 끝까지 실행합니다."))
	}
	s.hurried = true
}

func (s *session) pause(ctx context.Context, prompt string) {
	if !s.interactive() {
		return
	}
	s.watch.hold(true)
	defer s.watch.hold(false)
	s.screen.prompt(prompt, func() bool {
		read := make(chan error, 1)
		go func() {
			_, err := s.keyboard.ReadString('\n')
			read <- err
		}()
		select {
		case err := <-read:
			return err == nil // Ctrl-D goes on too
		case <-ctx.Done():
			return false
		}
	})
}

func (s *session) skip(what string) {
	s.skipped++
	s.screen.paragraph("  "+s.screen.paint(dim, "○ "), dim, s.pick("Skipped on Apache Kafka: ", "Apache Kafka에서는 건너뜁니다: ")+what)
}

// A line of server.log: time, level, channel, kind, message, source.
var eventLine = regexp.MustCompile(`(?m)^\[[^]]*\] \w+ \[[^]]*\] ([\w-]+): (.*) \((\S+)\)$`)

// event shows a node's latest event of one kind, once there is one. The pattern is
// matched against the English in every language.
func (s *session) event(ctx context.Context, id, kind, pattern string) error {
	what := s.Language.sprintf("the %[2]s event of node %[1]s", "노드 %s의 %s 이벤트", id, kind)
	if s.Broker != "glass" {
		s.skip(what)
		return nil
	}
	wanted, err := regexp.Compile(pattern)
	s.beginWait(what)
	for ; err == nil; err = s.notYet(ctx, [2]string{s.pick("pattern", "패턴"), pattern}) {
		log, _ := os.ReadFile(s.path("node-" + id + "/logs/server.log"))
		for _, line := range slices.Backward(eventLine.FindAllStringSubmatch(string(log), -1)) {
			if line[1] == kind && wanted.MatchString(line[2]) {
				label := s.Language.sprintf("node %s says  ", "노드 %s의 이벤트  ", id)
				s.screen.paragraph("  "+s.screen.paint(cyan, label), plain, s.pick(line[2], korean.LoggedEvent(kind, line[2])))
				s.screen.line(strings.Repeat(" ", 2+width(label)) + s.screen.paint(dim, kind+"  "+line[3]))
				return nil
			}
		}
	}
	return err
}

// summarize ends with the one line that is the same in every language.
func (s *session) summarize(interrupted bool) {
	s.screen.gap()
	colour := green
	switch {
	case interrupted:
		colour = yellow
		s.screen.paragraph("", yellow, s.pick("Interrupted. Everything that the lab started has been stopped.", "중단했습니다. 실습이 시작한 프로세스는 모두 종료했습니다."))
	case s.failed == 0:
		s.screen.line(s.pick("Read on: ", "이어서 읽기: ") + s.chapter() + " · glass book") // without a checkout there is no such file
	}
	if s.failed > 0 {
		colour = red
		s.screen.line(s.pick("Logs and data were kept in ", "로그와 데이터를 남겨 두었습니다: ") + s.folder)
	}
	if s.skipped > 0 {
		s.screen.line(s.Language.sprintf("Skipped, since only Glassbroker can show them: %d", "Glassbroker에서만 볼 수 있어 건너뛴 단계: %d개", s.skipped))
	}
	s.screen.line(s.screen.paint(colour, fmt.Sprintf("lab-%d: %d passed, %d failed", s.lab.Number, s.passed, s.failed)))
}
