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
	"regexp"
	"slices"
	"strings"

	"glassbroker/build/exercise/cases"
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
func (a attempt) hand(content string) error {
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
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// run tries the learner's function on the small cases, then on the package's tests, and
// then runs the lab on a broker built with it.
func (a attempt) run(ctx context.Context) error {
	function, err := findOriginal(a.symbol)
	if err != nil {
		return err
	}
	if err := a.hand(a.handout(function, unwritten)); err != nil {
		return err
	}
	a.say(text{"\nExercise %d · %s\n\n  %s\n\n  Your file  %s\n  Chapter    chapters/%s/en.md\n", "\n연습 문제 %d · %s\n\n  %s\n\n  내 파일  %s\n  관련 장  chapters/%s/ko.md\n"},
		a.number, a.symbol, a.task[a.language], a.file(), a.chapter)
	scratch, err := os.MkdirTemp("", "glass-exercise-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	program, err := a.buildCases(ctx, scratch, function)
	if err != nil {
		return err
	}
	if err := a.runCases(exec.CommandContext(ctx, program)); err != nil {
		return err
	}

	files, err := a.replacements(scratch, function)
	if err != nil {
		return err
	}
	overlay, err := overlayFlag(scratch, files)
	if err != nil {
		return err
	}
	folder := "./" + path.Dir(function.path)
	a.say(text{"The small cases pass. Now the broker's own tests, in %s...", "작은 사례들을 통과했습니다. 이제 브로커 자체의 테스트를 실행합니다: %s"}, folder)
	if output, err := exec.CommandContext(ctx, "go", "test", "-trimpath", overlay, "-failfast", "-timeout=3m", folder).CombinedOutput(); err != nil {
		return a.notYet(withoutAdviceToUpdate(string(output)), err, text{
			"One of the broker's own tests fails. Its name says which rule it checks: compare that with the contract in your file.",
			"브로커 자체의 테스트 하나가 실패했습니다. 테스트 이름이 검사하는 규칙을 나타내니, 내 파일에 적힌 규칙과 비교해 보세요."})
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

// buildCases compiles the package with the learner's function, and with the small cases
// as its only test. It returns the program.
func (a attempt) buildCases(ctx context.Context, scratch string, function *original) (string, error) {
	files, err := a.replacements(scratch, function)
	if err != nil {
		return "", err
	}
	folder := path.Dir(function.path)
	tests, err := filepath.Glob(path.Join(folder, "*_test.go"))
	if err != nil {
		return "", err
	}
	for _, test := range tests {
		files[test] = ""
	}
	files[path.Join(folder, "exercise_test.go")] = a.testdata("cases.go")
	overlay, err := overlayFlag(scratch, files)
	if err != nil {
		return "", err
	}
	program := filepath.Join(scratch, "cases")
	build := exec.CommandContext(ctx, "go", "test", "-c", "-trimpath", "-vet=off", "-ldflags=-s -w", overlay, "-o", program, "./"+folder)
	if output, err := build.CombinedOutput(); err != nil {
		return "", a.notYet(string(output), err, text{
			"It does not compile. Go also refuses an import or a variable that is not used.",
			"컴파일되지 않습니다. Go는 사용하지 않는 import나 변수도 오류로 처리합니다."})
	}
	return program, nil
}

func (a attempt) runCases(program *exec.Cmd) error {
	program.Env = append(program.Environ(), cases.LanguageVariable+"="+text{"en", "ko"}[a.language])
	output, err := program.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case strings.Contains(string(output), unwrittenMessage):
		return a.notYet(string(output), err, text{
			"This first failure is expected: the function has no body yet. Your file says what it must do.",
			"처음에는 실패하는 것이 정상입니다. 함수의 본문이 아직 없기 때문입니다. 해야 할 일은 내 파일에 적혀 있습니다."})
	}
	return a.notYet(string(output), err, text{"Your function gets this case wrong.", "작성한 함수가 이 사례에서 틀렸습니다."})
}

func (e exercise) testdata(file string) string {
	return path.Join("build/exercise/testdata", e.name, file)
}

// replacements are the files with which the compiler sees the learner's function in
// place of the real one. Nothing in broker/ is changed or copied.
func (a attempt) replacements(scratch string, function *original) (map[string]string, error) {
	hidden := filepath.Join(scratch, "hidden.go")
	files := map[string]string{function.path: hidden, path.Join(path.Dir(function.path), a.name+".go"): a.file()}
	return files, os.WriteFile(hidden, []byte(function.hidden()), 0o600)
}

func overlayFlag(scratch string, files map[string]string) (string, error) {
	description := filepath.Join(scratch, "overlay.json")
	content, err := json.Marshal(map[string]any{"Replace": files})
	return "-overlay=" + description, errors.Join(err, os.WriteFile(description, content, 0o600))
}

// withoutAdviceToUpdate drops what a transcript's test tells a maintainer. A learner
// who followed it would write the wrong answer into the transcript.
func withoutAdviceToUpdate(output string) string {
	return regexp.MustCompile(`(?m)^.*-update\b.*$`).ReplaceAllString(output, "")
}

// notYet shows the start of a failure, what it means, and what to do next.
func (a attempt) notYet(output string, cause error, meaning text) error {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		lines = []string{cause.Error()}
	}
	for _, line := range lines[:min(len(lines), linesOfFailure)] {
		fmt.Fprintln(a.out, "  │", line)
	}
	fmt.Fprintln(a.out, "\n"+meaning[a.language])
	a.say(text{"\nEdit %s, and run make exercise-%[2]d again. For a hint: make exercise-%[2]d HINT=1", "\n고칠 파일: %s\n다시 검사: make exercise-%[2]d\n힌트 보기: make exercise-%[2]d HINT=1"},
		a.file(), a.number)
	return errNotYet
}

// hint shows the first few hints, each of which gives more away.
func (a attempt) hint(count int) {
	for i, hint := range a.hints[:min(count, len(a.hints))] {
		a.say(text{"Hint %d of %d: %s", "힌트 %d/%d: %s"}, i+1, len(a.hints), hint[a.language])
	}
}
