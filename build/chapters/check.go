package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"glassbroker/internal/source"
)

// checkLinks follows every link that stays inside the repository.
func checkLinks(root fs.FS, name, markdown string) error {
	var problems []error
	for _, link := range parse(markdown).links {
		address, err := url.Parse(link)
		if err == nil && address.Scheme != "" {
			continue
		}
		if err != nil || !exists(root, name, address) {
			problems = append(problems, fmt.Errorf("%s: dead link %s", name, link))
		}
	}
	return errors.Join(problems...)
}

func exists(root fs.FS, from string, address *url.URL) bool {
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if address.Fragment == "" {
		_, err := fs.Stat(root, target)
		return err == nil
	}
	text, _ := fs.ReadFile(root, target) // a missing file has neither headings nor lines
	if path.Ext(target) == ".md" {
		return slices.Contains(parse(string(text)).anchors(), address.Fragment)
	}
	var line int
	_, err := fmt.Sscanf(address.Fragment, "L%d", &line)
	return err == nil && line <= strings.Count(string(text), "\n")
}

// twinOf names the same page in the other language, or "" for a page that has none.
func twinOf(name string) (twin string, korean bool) {
	for _, pair := range [][2]string{{"/en.md", "/ko.md"}, {"docs/en/", "docs/ko/"}, {"README.md", "README.ko.md"}} {
		for i, part := range pair {
			if strings.Contains(name, part) {
				return strings.Replace(name, part, pair[1-i], 1), i == 1
			}
		}
	}
	return "", false
}

// checkTwin compares the skeletons of the two languages. Their words are free.
func checkTwin(root fs.FS, name, markdown string) error {
	twin, korean := twinOf(name)
	if twin == "" {
		return nil
	}
	text, err := fs.ReadFile(root, twin)
	if err != nil {
		return fmt.Errorf("%s: there is no %s", name, twin)
	}
	if korean {
		return nil // the English page reports the differences
	}
	twinMarkdown, _ := fill(root, twin, string(text)) // its own review reports what cannot be filled
	ours, theirs := skeleton(parse(markdown)), skeleton(parse(twinMarkdown))
	var problems []error
	for _, part := range []string{"section", "snippet", "command"} {
		a, b := append(ours[part], "(none)"), append(theirs[part], "(none)")
		for i := range min(len(a), len(b)) {
			if a[i] != b[i] {
				problems = append(problems, fmt.Errorf("%s: %s %d is %s, and in %s it is %s", name, part, i+1, a[i], twin, b[i]))
				break
			}
		}
	}
	return errors.Join(problems...)
}

var languageChoice = regexp.MustCompile(`(export )?GLASS_LANG=(ko|en)`)

func skeleton(p page) map[string][]string {
	parts := map[string][]string{}
	for _, h := range p.headings {
		parts["section"] = append(parts["section"], strings.Repeat("#", h.level))
	}
	for _, m := range p.markers {
		if m.kind != "end" {
			parts["snippet"] = append(parts["snippet"], m.argument)
		}
	}
	for _, command := range p.commands {
		if words := strings.Fields(languageChoice.ReplaceAllString(command, "")); len(words) > 0 {
			parts["command"] = append(parts["command"], strings.Join(words, " "))
		}
	}
	return parts
}

const quoted = `(?:"(?:[^"\\]|\\[\s\S])*"|'[^']*')`

var (
	whyWord = regexp.MustCompile(`(?m)^\s*why\s`)
	whyCall = regexp.MustCompile(`(?m)^\s*why(?:[\s\\]+` + quoted + `){2}((?:(?:[ \t]|\\\n)+[\w./]+)*)`)
)

// checkLab makes sure that the code and the chapter which a lab points at are there.
func checkLab(root fs.FS, name, script string) error {
	var problems []error
	calls := whyCall.FindAllStringSubmatch(script, -1)
	if len(calls) != len(whyWord.FindAllString(script, -1)) {
		problems = append(problems, fmt.Errorf("%s: each why takes two quoted texts, and then its symbols", name))
	}
	for _, call := range calls {
		for _, symbol := range strings.Fields(strings.ReplaceAll(call[1], `\`, " ")) {
			if _, err := source.Find(root, symbol); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	chapter := path.Join("chapters", path.Base(path.Dir(name)), "en.md")
	if _, err := fs.Stat(root, chapter); err != nil {
		problems = append(problems, fmt.Errorf("%s: there is no %s", name, chapter))
	}
	return errors.Join(problems...)
}
