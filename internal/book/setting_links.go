package book

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"glassbroker/internal/source"
)

// most is the number of links in a cell.
const most = 3

// settingRow puts the lab and chapter of that number first, unless it is 0.
func (e *edition) settingRow(readers *source.Readers, number int, names ...string) settingRow {
	row := settingRow{ID: names[0], Names: names, Code: e.settingCode(readers, names)}
	type mention struct {
		chapter *document
		path    string
		weight  int
	}
	var found []mention
	for _, chapter := range e.Chapters {
		m := mention{chapter: chapter, path: chapter.Path}
		for _, s := range chapter.sections {
			count := countNames(s.prose, names)
			if !strings.Contains(names[0], ".") {
				count = countNames(s.code, names) // listeners and retries are also plain words
			}
			if count > 0 && m.weight == 0 {
				m.path += "#" + s.Anchor
			}
			m.weight += count
		}
		if number != 0 && chapter.Number == number {
			m.weight += 1000
		}
		if m.weight > 0 {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b mention) int { return b.weight - a.weight })
	for i, m := range found[:min(len(found), most)] {
		if i > 0 && m.weight < 2 {
			break // a word in passing
		}
		row.Chapters = append(row.Chapters, link{m.chapter.Title, m.path})
		lab := e.sources["labs/"+path.Base(path.Dir(m.chapter.file))+"/lab.sh"]
		if lab == nil {
			continue
		}
		at := lineThatSets(lab, names)
		if at > 0 || i == 0 {
			row.Labs = append(row.Labs, link{fmt.Sprint(e.Say("Lab ", "실습 "), m.chapter.Number), e.sourcePath(lab.path, at)})
		}
	}
	return row
}

// lineThatSets is the first line with NAME=, or else with the name, or else 0.
func lineThatSets(lab *sourceFile, names []string) int {
	first := 0
	for i, line := range strings.Split(lab.text, "\n") {
		if countNames(line, names) == 0 {
			continue
		}
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name+"=") }) {
			return i + 1
		}
		first = cmp.Or(first, i+1)
	}
	return first
}

// settingCode prefers code that acts on a setting to code that loads it. Of the former, what a
// chapter explains comes first, and then the core.
func (e *edition) settingCode(readers *source.Readers, names []string) []link {
	var acting, naming []source.Use
	for _, name := range names {
		acting, naming = append(acting, readers.Acting(name)...), append(naming, readers.Naming(name)...)
	}
	const explained, inCore, elsewhere, loading = 0, 1, 2, 3
	core := e.coreFiles()
	rank := func(use source.Use) int {
		switch {
		case path.Dir(use.File) == "broker/config" || strings.HasSuffix(use.File, "/settings.go"):
			return loading
		case len(e.explaining(use.Symbol)) > 0:
			return explained
		case slices.Contains(core, use.File):
			return inCore
		}
		return elsewhere
	}
	if len(naming) > 0 && strings.HasPrefix(naming[0].File, "broker/") {
		acting = slices.DeleteFunc(acting, func(use source.Use) bool { return !strings.HasPrefix(use.File, "broker/") }) // tools only report them
	}
	if len(acting) == 0 {
		acting = naming
	}
	slices.SortStableFunc(acting, func(a, b source.Use) int { return rank(a) - rank(b) })
	var links []link
	for _, use := range acting {
		if rank(use) < loading || len(links) == 0 {
			links = merge(links, []link{{fullName(use.Symbol), e.sourcePath(use.File, use.At)}})
		}
	}
	return links[:min(len(links), most)]
}

// countNames counts whole names: session.timeout.ms is not in broker.session.timeout.ms.
func countNames(text string, names []string) int {
	isLetter := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] == '_')
	}
	continues := func(i, step int) bool {
		return isLetter(i) || i >= 0 && i < len(text) && text[i] == '.' && isLetter(i+step)
	}
	count := 0
	for _, name := range names {
		for end := 0; ; {
			i := strings.Index(text[end:], name)
			if i < 0 {
				break
			}
			if end += i + len(name); !continues(end-len(name)-1, -1) && !continues(end, 1) {
				count++
			}
		}
	}
	return count
}
