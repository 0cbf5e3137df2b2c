// Command exercise is make exercise-N. It hands the learner one function of the
// broker without its body, and runs small cases, the real tests and the real lab on
// what they write. With no number it lists the exercises.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"

	"glassbroker/internal/lab"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		if !errors.Is(err, errNotYet) {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
}

func run(arguments []string) error {
	a := attempt{folder: "my-exercises", in: os.Stdin, out: os.Stdout}
	if lab.LanguageOf(os.Getenv) == "ko" {
		a.language = 1
	}
	if len(arguments) == 0 {
		for i, listed := range catalog {
			fmt.Printf("%3d  %s\n     %s\n", i+1, listed.symbol, listed.task[a.language])
		}
		a.say(text{"\nStart one with make exercise-N.", "\n시작하려면 make exercise-N 명령을 입력하세요."})
		return nil
	}
	if a.number, _ = strconv.Atoi(arguments[0]); a.number < 1 || a.number > len(catalog) {
		return errors.New(a.sprintf(text{"There is no exercise %q. They run from 1 to %d.", "없는 연습 문제입니다: %q. 1번부터 %d번까지 있습니다."}, arguments[0], len(catalog)))
	}
	a.exercise = catalog[a.number-1]
	if hint := os.Getenv("HINT"); hint != "" {
		count, _ := strconv.Atoi(hint)
		a.hint(max(count, 1))
		return nil
	}
	if os.Getenv("STUB") == "1" {
		function, err := findOriginal(a.symbol)
		if err == nil {
			fmt.Print(a.handout(function, unwritten))
		}
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return a.run(ctx)
}
