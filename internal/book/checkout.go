package book

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// withoutCheckout is what follows a chapter's block of commands that uses the Makefile,
// for a reader who has only the binary.
func (e *edition) withoutCheckout(h here, commands string) (string, error) {
	labs, targets := labCommands(commands)
	var notes []string
	if slices.Contains(targets, "build") {
		notes = append(notes, e.Say(
			"Without a checkout, leave out <code>make build</code>: Kafka's tool names came with <code>glass</code>.",
			"저장소가 없다면 <code>make build</code>는 건너뜁니다. 카프카 도구는 <code>glass</code>와 함께 설치되어 있습니다."))
	}
	if slices.Contains(targets, "kafka") {
		notes = append(notes, e.Say(
			"Without a checkout, set <code>KAFKA_HOME</code> to a download of Apache Kafka instead of <code>make kafka</code>.",
			"저장소가 없다면 <code>make kafka</code> 대신 <code>KAFKA_HOME</code>에 내려받은 Apache Kafka 폴더를 지정합니다."))
	}
	aside := ""
	if len(notes) > 0 {
		install := html.EscapeString(h.To(string(e.language) + "/docs/install.html"))
		aside = fmt.Sprintf(`<p class="installed">%s <a href="%s">%s</a></p>`, strings.Join(notes, " "), install, e.Say("Installing", "설치"))
	}
	if labs == "" {
		return aside, nil
	}
	block, err := e.block("sh", labs)
	return aside + `<p class="installed">` + e.Say("Or, with no checkout:", "저장소 없이 실행하려면:") + "</p>" + block, err
}

// labCommands turns each `make lab-N` into `glass lab N`, and lists the other targets.
// It returns no commands for a block that has them already.
func labCommands(commands string) (labs string, targets []string) {
	for line := range strings.Lines(commands) {
		command, _, _ := strings.Cut(line, "#")
		var variables, words []string
		for word := range strings.FieldsSeq(command) {
			if strings.Contains(word, "=") {
				variables = append(variables, word) // make takes them at either end, and a shell only in front
			} else {
				words = append(words, word)
			}
		}
		if len(words) == 0 || words[0] != "make" {
			continue
		}
		for _, target := range words[1:] {
			if number, isLab := strings.CutPrefix(target, "lab-"); isLab {
				labs += strings.Join(append(variables, "glass lab "+number+"\n"), " ")
			} else {
				targets = append(targets, target)
			}
		}
	}
	if strings.Contains(commands, "glass lab ") {
		return "", targets
	}
	return labs, targets
}
