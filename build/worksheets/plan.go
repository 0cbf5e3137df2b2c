package main

import (
	"fmt"
	"html/template"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// plan is a section of plans.md whose heading is followed by <!-- plan: NAME -->.
type plan struct {
	name   string
	Title  string
	Blocks []block
}

// block is a row of a timetable: start, minutes, subject, material and outcome.
type block struct {
	Start   string
	minutes int
	Subject template.HTML
	Outcome template.HTML
	Parts   []part
}

// part is a lab, a chapter's questions, or an incident.
type part struct {
	kind      string // lab, chapter or incident
	number    int
	Title     string
	Command   string
	Story     template.HTML
	Questions []question
}

type question struct {
	Number       int // through the whole sheet
	Context      string
	Text, Answer template.HTML
}

var (
	planHeading = regexp.MustCompile(`^(.+)\n\n<!-- plan: (\S+) -->`)
	timeRow     = regexp.MustCompile(`(?m)^\| (\d+:\d\d) \|.*`)
	// A link to a chapter's "Questions" is the only link to a chapter that has a fragment.
	material = regexp.MustCompile(`((?:\w+=1 )*glass (lab|incident) (\d+))|/(chapter)s/(\d+)-[^)#]*#`)
)

func readPlans(root fs.FS, l language) ([]plan, error) {
	file := fmt.Sprintf("docs/%s/plans.md", l)
	page, err := fs.ReadFile(root, file)
	if err != nil {
		return nil, err
	}
	var plans []plan
	for section := range strings.SplitSeq(string(page), "\n## ") {
		heading := planHeading.FindStringSubmatch(section)
		if heading == nil {
			continue
		}
		p := plan{name: heading[2], Title: heading[1]}
		for _, row := range timeRow.FindAllString(section, -1) {
			b, err := readBlock(root, l, row)
			if err != nil {
				return nil, fmt.Errorf("%s: %w, in the row %s", file, err, row)
			}
			p.Blocks = append(p.Blocks, b)
		}
		p.numberQuestions()
		plans = append(plans, p)
	}
	return plans, nil
}

func readBlock(root fs.FS, l language, row string) (block, error) {
	cells := strings.Split(strings.Trim(row, "|"), "|")
	if len(cells) != 5 {
		return block{}, fmt.Errorf("there are %d cells and not 5", len(cells))
	}
	minutes, err := strconv.Atoi(strings.TrimSpace(cells[1]))
	if err != nil {
		return block{}, err
	}
	b := block{Start: strings.TrimSpace(cells[0]), minutes: minutes, Subject: inline(cells[2]), Outcome: inline(cells[4])}
	for _, named := range material.FindAllStringSubmatch(cells[3], -1) {
		p := part{Command: named[1], kind: named[2] + named[4]}
		p.number, _ = strconv.Atoi(named[3] + named[5]) // the pattern has made sure of the digits
		if err := p.read(root, l); err != nil {
			return block{}, err
		}
		b.Parts = append(b.Parts, p)
	}
	return b, nil
}

func (p plan) numberQuestions() {
	number := 0
	for _, b := range p.Blocks {
		for _, each := range b.Parts {
			for i := range each.Questions {
				number++
				each.Questions[i].Number = number
			}
		}
	}
}

func (p *part) read(root fs.FS, l language) error {
	patterns := map[string]string{"lab": "labs/%02d-*/lab.sh", "incident": "incidents/%02d-*.sh", "chapter": "chapters/%02d-*/" + string(l) + ".md"}
	files, _ := fs.Glob(root, fmt.Sprintf(patterns[p.kind], p.number)) // only a bad pattern is an error
	if len(files) != 1 {
		return fmt.Errorf("there is no %s %d", p.kind, p.number)
	}
	text, err := fs.ReadFile(root, files[0])
	if err != nil {
		return err
	}
	switch p.kind {
	case "lab":
		p.readLab(string(text), l)
	case "incident":
		p.readIncident(string(text), l)
	default:
		p.readChapter(string(text), l)
	}
	if len(p.Questions) == 0 {
		return fmt.Errorf("%s asks nothing", files[0])
	}
	for _, q := range p.Questions {
		if q.Answer == "" {
			return fmt.Errorf("%s does not answer %q", files[0], q.Text)
		}
	}
	return nil
}
