package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const linesOfFailure = 24

var errNotYet = errors.New("the exercise is not solved yet")

// attempt is one run of one exercise, from the root of the repository.
type attempt struct {
	exercise
	number   int
	folder   string // where the learner's files are
	language int    // an index into text
	in       io.Reader
	out      io.Writer
}

func (a attempt) sprintf(format text, values ...any) string {
	return fmt.Sprintf(format[a.language], values...)
}

func (a attempt) say(format text, values ...any) { fmt.Fprintln(a.out, a.sprintf(format, values...)) }

func (a attempt) file() string {
	return filepath.Join(a.folder, fmt.Sprintf("%d-%s.go", a.number, a.name))
}

// hand writes the learner's file, unless there is one. It is never overwritten.
func (a attempt) hand(function *original, solved bool) error {
	heading := a.task[a.language] + "\n" + a.sprintf(text{
		"This takes the place of the function in %s, and can use all that is in that package.\nCheck it with make exercise-%d.",
		"이 함수는 %s에 있는 함수를 대신하며, 그 패키지의 모든 것을 쓸 수 있습니다.\n검사: make exercise-%d",
	}, function.path, a.number)
	if err := os.MkdirAll(a.folder, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(a.file(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(function.handout(heading, solved))
	return errors.Join(err, file.Close())
}

// run tests the learner's function, and then runs the lab on a broker built with it.
func (a attempt) run(ctx context.Context) error {
	function, err := findOriginal(a.symbol)
	if err != nil {
		return err
	}
	if err := a.hand(function, false); err != nil {
		return err
	}
	a.say(text{"\nExercise %d · %s\n\n  %s\n\n  Your file  %s\n  Chapter    chapters/%s/en.md\n", "\n연습 문제 %d · %s\n\n  %s\n\n  내 파일  %s\n  관련 장  chapters/%s/ko.md\n"},
		a.number, a.symbol, a.task[a.language], a.file(), a.chapter)
	scratch, err := os.MkdirTemp("", "glass-exercise-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	overlay, err := a.overlay(scratch, function)
	if err != nil {
		return err
	}

	folder := "./" + path.Dir(function.path)
	a.say(text{"Testing %s with your function...", "작성한 함수로 테스트합니다: %s"}, folder)
	if output, err := exec.CommandContext(ctx, "go", "test", "-trimpath", overlay, "-failfast", "-timeout=3m", folder).CombinedOutput(); err != nil {
		a.explainFailure(string(output), err)
		return errNotYet
	}
	a.say(text{"The tests pass. Now the lab, on a broker that has your function in it.", "테스트를 통과했습니다. 이제 그 함수가 들어간 브로커로 실습을 실행합니다."})
	glass := filepath.Join(scratch, "glass")
	for _, words := range [][]string{{"go", "build", "-trimpath", overlay, "-o", glass, "./cmd/glass"}, {glass, "lab", a.chapter}} {
		command := exec.Command(words[0], words[1:]...)    // a lab cleans up after Ctrl-C by itself
		command.Env = append(os.Environ(), "BROKER=glass") // on Kafka it would prove nothing
		command.Stdin, command.Stdout, command.Stderr = a.in, a.out, a.out
		if command.Run() != nil {
			return errNotYet
		}
	}
	a.say(text{"\nExercise %d is solved. Compare yours with the one in %s.", "\n연습 문제 %d번을 풀었습니다. 원래 코드와 비교해 보세요: %s"}, a.number, function.path)
	return nil
}

// overlay returns the flag that has the compiler see the learner's function in
// place of the real one. Nothing in broker/ is changed or copied.
func (a attempt) overlay(scratch string, function *original) (flag string, err error) {
	hidden, description := filepath.Join(scratch, "hidden.go"), filepath.Join(scratch, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {
		function.path: hidden, path.Join(path.Dir(function.path), "exercise.go"): a.file(),
	}})
	return "-overlay=" + description,
		errors.Join(err, os.WriteFile(hidden, []byte(function.hidden()), 0o600), os.WriteFile(description, replacements, 0o600))
}

func (a attempt) explainFailure(output string, cause error) {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	message := strings.Split(unwritten, `"`)[1]
	untouched := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, message) })
	switch {
	case len(lines) == 0:
		lines = []string{cause.Error()}
	case untouched >= 0:
		lines = lines[:untouched+1] // the stack has nothing to add
	}
	for _, line := range lines[:min(len(lines), linesOfFailure)] {
		fmt.Fprintln(a.out, "  │", line)
	}
	if untouched >= 0 {
		a.say(text{"\nThis first failure is expected: the function has no body yet.", "\n처음에는 실패하는 것이 정상입니다. 함수의 본문이 아직 없기 때문입니다."})
	}
	a.say(text{"\nEdit %s, and run make exercise-%[2]d again. For a hint: make exercise-%[2]d HINT=1", "\n고칠 파일: %s\n다시 검사: make exercise-%[2]d\n힌트 보기: make exercise-%[2]d HINT=1"},
		a.file(), a.number)
}

// hint shows the first few hints, each of which gives more away.
func (a attempt) hint(count int) {
	for i, hint := range a.hints[:min(count, len(a.hints))] {
		a.say(text{"Hint %d of %d: %s", "힌트 %d/%d: %s"}, i+1, len(a.hints), hint[a.language])
	}
}
