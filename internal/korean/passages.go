package korean

import (
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// passage is what one entry translates: a paragraph, an item of a list, a comment after
// code, a line of a picture, or a step of a transcript.
type passage struct {
	english string
	line    int      // its first, from 0
	heads   []string // what stands before it on each of its lines
	tail    string   // what stands after it on its last
	isStep  bool     // of a transcript, so it may be an event or match an entry's {facts}
}

func (p *passage) extend(head, words, tail string) {
	p.english += " " + words
	p.heads = append(p.heads, head)
	p.tail = tail
}

var patterns = sync.OnceValue(func() (p struct{ comment, listed, link, step *regexp.Regexp }) {
	p.comment = regexp.MustCompile(`^(//|/\*+|\s*\*/?|)(\s*)(- |\d+\. |# |)(.*?)(\s*\*/|)$`)
	p.listed = regexp.MustCompile(`^\w+\.go  +`)
	p.link = regexp.MustCompile(`^\[[^]]+\]: \S+$`)
	p.step = regexp.MustCompile(`^(# ?|> |\s*)(.*)$`)
	return p
})

func passagesOf(file, text string) []passage {
	switch {
	case path.Ext(file) == ".go" || path.Ext(file) == ".java":
		return comments(text)
	case path.Ext(file) == ".txt" && path.Base(path.Dir(file)) == "testdata":
		return transcript(text)
	}
	return nil
}

// commentColumns says where a comment begins on each line that has one. Go's scanner
// serves for Java too, whose strings and comments are written in the same way.
func commentColumns(text string) map[int]int {
	columns := map[int]int{}
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	for at, kind, words := s.Scan(); kind != token.EOF; at, kind, words = s.Scan() {
		if kind != token.COMMENT {
			continue
		}
		place := file.PositionFor(at, false)
		columns[place.Line-1] = place.Column - 1
		for i := range strings.Count(words, "\n") {
			columns[place.Line+i] = 0
		}
	}
	return columns
}

func comments(text string) []passage {
	var passages []passage
	columns := commentColumns(text)
	continues := -1 // the line on which the last passage may go on
	for i, line := range strings.Split(text, "\n") {
		column, hasComment := columns[i]
		if !hasComment {
			continue
		}
		parts := patterns().comment.FindStringSubmatch(line[column:])
		opener, space, bullet, words, tail := parts[1], parts[2], parts[3], parts[4], parts[5]
		isDirective := opener == "//" && space == ""
		hasCodeAfter := strings.HasPrefix(opener, "/*") && strings.Contains(words, "*/")
		if hasCodeAfter {
			end := strings.Index(words, "*/")
			inside := strings.TrimRight(words[:end], " ")
			tail = words[len(inside):] + tail
			words = inside
		}
		if isDirective || !strings.ContainsFunc(words, unicode.IsLetter) || patterns().link.MatchString(words) {
			continue
		}
		head := line[:column] + opener + space + bullet
		isPicture := opener == "//" && strings.HasPrefix(space, "\t")
		if isPicture {
			name := patterns().listed.FindString(words)
			head += name
			words = words[len(name):]
		}
		isProse := !isPicture && strings.TrimSpace(line[:column]) == ""
		if isProse && bullet == "" && i == continues {
			passages[len(passages)-1].extend(head, words, tail)
		} else {
			passages = append(passages, passage{english: words, line: i, heads: []string{head}, tail: tail})
		}
		if isProse && tail == "" {
			continues = i + 1
		}
	}
	return passages
}

// transcript finds the commentary after #, the steps after >, and what each step caused.
func transcript(text string) []passage {
	var passages []passage
	continues := -1
	for i, line := range strings.Split(text, "\n") {
		parts := patterns().step.FindStringSubmatch(line)
		head, words := parts[1], parts[2]
		if !strings.ContainsFunc(words, unicode.IsLetter) {
			continue
		}
		isCommentary := strings.HasPrefix(head, "#")
		if isCommentary && i == continues {
			passages[len(passages)-1].extend(head, words, "")
		} else {
			passages = append(passages, passage{english: words, line: i, heads: []string{head}, isStep: !isCommentary})
		}
		if isCommentary {
			continues = i + 1
		}
	}
	return passages
}
