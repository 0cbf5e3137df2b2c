// Package cases runs the small cases that an exercise tries first, and explains
// the first one that fails in the learner's language.
package cases

import (
	"fmt"
	"os"
	"time"
)

// LanguageVariable is "ko" when the learner reads Korean.
const LanguageVariable = "GLASS_LANG"

// Check runs one case. Its text gives a situation and the rule that applies, and
// got calls the learner's function. The two values are compared as they print.
// A failure ends the process, since the function may still be running.
func Check(english, korean string, want any, got func() any) {
	answer := make(chan string, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answer <- fmt.Sprint("panic: ", cause)
			}
		}()
		answer <- fmt.Sprint(got())
	}()
	actual := await(answer)
	if actual == fmt.Sprint(want) {
		return
	}
	fmt.Printf(choose("%s\n  expected  %v\n  got       %s\n", "%s\n  기대한 값  %v\n  실제 값    %s\n"), choose(english, korean), want, actual)
	os.Exit(1)
}

// await counts short waits and not one long one, so that a machine which stalls
// does not fail a right answer.
func await(answer <-chan string) string {
	for range 100 {
		select {
		case actual := <-answer:
			return actual
		case <-time.After(15 * time.Millisecond):
		}
	}
	return choose("nothing: it is still waiting, or in a loop that does not end", "없음: 계속 기다리고 있거나 끝나지 않는 반복문 안에 있습니다")
}

func choose(english, korean string) string {
	if os.Getenv(LanguageVariable) == "ko" {
		return korean
	}
	return english
}
