package main

import (
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
)

const quoted = `"((?:[^"\\]|\\[\s\S])*)"`

var (
	telling      = regexp.MustCompile(`(?m)^\s*(title|step|say|predict|expect|why|cause|beware)\s+` + quoted + `[\s\\]+` + quoted)
	substitution = regexp.MustCompile(`\\.|\$\(\(.*?\)\)|\$\([^)]*\)|\$\{[^}]*\}|\$\w+`)
	folded       = regexp.MustCompile(`(?s)<details>\s*<summary>(.*?)</summary>(.*?)</details>`)
	link         = regexp.MustCompile(`!?\[([^]]*)\]\([^)]*\)`)
)

// saying is one call of a word of a lab or an incident, in one language.
type saying struct{ word, text string }

// sayings reads a script without running it. What only a run would know becomes a gap.
func sayings(script string, l language) (all []saying) {
	for _, call := range telling.FindAllStringSubmatch(script, -1) {
		text := substitution.ReplaceAllStringFunc(l.Say(call[2], call[3]), func(found string) string {
			if found[0] == '\\' {
				return found[1:]
			}
			return "(…)"
		})
		all = append(all, saying{call[1], strings.Join(strings.Fields(text), " ")})
	}
	return all
}

func (p *part) readLab(script string, l language) {
	all, step := sayings(script, l), ""
	for i, s := range all {
		switch s.word {
		case "title":
			p.Title = s.text
		case "step":
			step = s.text
		case "predict":
			p.Questions = append(p.Questions, question{Context: step, Text: tagged("%s", s.text), Answer: answerTo(all[i+1:])})
		}
	}
}

// answerTo takes what follows a prediction: the checks that settle it, what the lab says
// between them, and the reason that the same step gives.
func answerTo(following []saying) (answer template.HTML) {
	settled := false
	var narration template.HTML
	for _, s := range slices.Compact(slices.Clone(following)) { // both arms of an if may make the same check
		switch {
		case s.word == "step":
			return answer
		case s.word == "why":
			return answer + tagged("<p>%s</p>", s.text)
		case s.word == "predict":
			settled = answer != ""
		case s.word == "say":
			narration += tagged("<p>%s</p>", s.text)
		case s.word == "expect" && !settled:
			answer += narration + tagged(`<p class="check">%s</p>`, s.text)
			narration = ""
		}
	}
	return answer
}

func (p *part) readIncident(script string, l language) {
	q := question{Text: tagged("%s", l.Say("What was the cause, and what showed it? Which tempting cure would have been wrong?",
		"원인은 무엇이었고, 무엇을 보고 알았나요? 그럴듯하지만 잘못된 조치는 무엇일까요?"))}
	for _, s := range sayings(script, l) {
		switch s.word {
		case "title":
			p.Title = s.text
		case "cause", "beware":
			q.Answer += tagged("<p>%s</p>", s.text)
		}
	}
	p.Questions = []question{q}
}

func (p *part) readChapter(page string, l language) {
	p.Title = fmt.Sprintf(l.Say("Questions of chapter %d", "%d장의 확인 문제"), p.number)
	// The questions come back to the story with which the chapter opens.
	_, opening, _ := strings.Cut(page, "\n## ")
	_, opening, _ = strings.Cut(opening, "\n\n")
	opening, _, _ = strings.Cut(opening, "\n\n")
	p.Story = markdown(opening)
	_, questions, _ := strings.Cut(page, l.Say("\n## Questions\n", "\n## 확인 문제\n"))
	questions, _, _ = strings.Cut(questions, "\n##")
	for _, found := range folded.FindAllStringSubmatch(questions, -1) {
		// A summary is HTML already.
		p.Questions = append(p.Questions, question{Text: template.HTML(found[1]), Answer: markdown(found[2])})
	}
}

func tagged(format, text string) template.HTML {
	return template.HTML(fmt.Sprintf(format, template.HTMLEscapeString(text)))
}

// markdown drops links, which lead nowhere on paper.
func markdown(text string) template.HTML {
	var rendered strings.Builder
	_ = goldmark.Convert([]byte(link.ReplaceAllString(text, "$1")), &rendered) // a Builder takes every write
	return template.HTML(strings.TrimSpace(rendered.String()))
}

func inline(text string) template.HTML {
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(string(markdown(text)), "<p>"), "</p>"))
}
