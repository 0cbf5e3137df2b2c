package main

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"glassbroker/internal/source"
)

// page is what the checks need to know of a Markdown file.
type page struct {
	headings []heading
	links    []string
	commands []string // the lines of its shell blocks
	markers  []marker
}

type heading struct {
	level int
	title string
}

// marker is a comment such as <!-- snippet: logs.Log -->, or <!-- end -->.
type marker struct {
	kind, argument string
	start, stop    int // of its line
}

var (
	markerComment = regexp.MustCompile(`^<!--\s*(snippet|table|end)\b:?\s*(.*?)\s*-->\s*$`)
	htmlLink      = regexp.MustCompile(`\b(?:src|href)="([^"]*)"`)
	shellComment  = regexp.MustCompile(`(^|\s)#.*`)
)

func parse(markdown string) page {
	var p page
	source := []byte(markdown)
	html := func(line []byte) {
		for _, link := range htmlLink.FindAllSubmatch(line, -1) {
			p.links = append(p.links, string(link[1]))
		}
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			p.headings = append(p.headings, heading{n.Level, string(n.Lines().Value(source))})
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.RawHTML:
			html(n.Segments.Value(source))
		case *ast.HTMLBlock:
			html(n.Lines().Value(source))
			for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
				if comment := markerComment.FindSubmatch(line.Value(source)); comment != nil {
					p.markers = append(p.markers, marker{string(comment[1]), string(comment[2]), line.Start, line.Stop})
				}
			}
		case *ast.FencedCodeBlock:
			if language := string(n.Language(source)); language == "sh" || language == "bash" {
				for line := range strings.Lines(string(n.Lines().Value(source))) {
					if command := strings.TrimSpace(shellComment.ReplaceAllString(line, "")); command != "" {
						p.commands = append(p.commands, command)
					}
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p page) anchors() []string {
	var titles []string
	for _, h := range p.headings {
		titles = append(titles, h.title)
	}
	return source.Anchors(titles)
}
