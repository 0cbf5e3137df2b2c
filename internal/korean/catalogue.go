package korean

import (
	"fmt"
	"path"
	"strings"
)

// CatalogueName is the name of every catalogue's file.
const CatalogueName = "comments.ko.txt"

// CatalogueOf names the catalogue for a file. Transcripts use their package's.
func CatalogueOf(file string) string {
	return path.Join(strings.TrimSuffix(path.Dir(file), "/testdata"), CatalogueName)
}

// Catalogue is the Korean for one package.
type Catalogue struct {
	entries   []*entry
	byEnglish map[string]*entry
	malformed []string // each begins with its line number
}

type entry struct {
	english, korean string
	line            int
}

// Parse reads pairs of lines, "en: …" and then "ko: …". Empty lines and lines that begin
// with # are passed over. So is any other line, and Check reports it.
func Parse(text string) *Catalogue {
	c := &Catalogue{byEnglish: map[string]*entry{}}
	var open *entry // it has its English, and waits for its Korean
	for i, line := range strings.Split(text+"\n", "\n") {
		line = strings.TrimSpace(line) // go test indents what Check says to paste
		label, words, _ := strings.Cut(line, ":")
		words = strings.TrimSpace(words)
		if open != nil && label == "ko" && words != "" {
			open.korean = words
			c.add(open)
			open = nil
			continue
		}
		if open != nil {
			c.complain(open.line, `the next line must be "ko: " and the Korean`)
			open = nil
		}
		if label == "en" {
			open = &entry{english: words, line: i + 1}
		} else if line != "" && !strings.HasPrefix(line, "#") {
			c.complain(i+1, `an entry is one line that begins with "en: " and one that begins with "ko: "`)
		}
	}
	return c
}

func (c *Catalogue) add(e *entry) {
	if earlier := c.byEnglish[oneLine(e.english)]; earlier != nil {
		c.complain(e.line, fmt.Sprint("the same English is at line ", earlier.line))
		return
	}
	c.entries = append(c.entries, e)
	c.byEnglish[oneLine(e.english)] = e
}

func (c *Catalogue) complain(line int, problem string) {
	c.malformed = append(c.malformed, fmt.Sprintf("%d: %s", line, problem))
}

// oneLine makes a key that wrapping or aligning a comment does not change.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// find returns a passage's Korean, or "". An event has no entry, since sentences.go has it.
func (c *Catalogue) find(p passage) (korean string, used *entry) {
	if e := c.byEnglish[oneLine(p.english)]; e != nil {
		return e.korean, e
	}
	if !p.isStep {
		return "", nil
	}
	kind, message, _ := strings.Cut(p.english, ": ")
	if facts, isEvent := eventFacts(kind, message); isEvent {
		return kind + ": " + Event(kind, message, facts), nil
	}
	for _, e := range c.entries {
		facts, matches := readFacts(e.english, p.english, wordOrList)
		if event, quotesOne := facts[eventFact]; quotesOne {
			facts[eventFact], matches = eventOfAnyKind(event)
		}
		if matches {
			return fillFacts(e.korean, facts), e
		}
	}
	return "", nil
}
