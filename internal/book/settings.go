package book

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"glassbroker/broker/config"
	"glassbroker/internal/cli"
	"glassbroker/internal/source"
)

// settingGroup is one table of the index.
type settingGroup struct {
	Title, Anchor, Note string
	Rows                []settingRow
	Idle                []string // names that lead nowhere, because nothing here acts on them
}

type settingRow struct {
	ID                   string
	Names                []string
	Meaning, Default     string
	Labs, Chapters, Code []link
}

// indexSettings takes the names from the tables that the broker and the tools
// check settings against. The rest is found in the labs, the chapters and the code.
func (e *edition) indexSettings() {
	e.settingRows = map[string]string{}
	add := func(group settingGroup) {
		for _, row := range group.Rows {
			for _, name := range row.Names {
				e.settingRows[name] = cmp.Or(e.settingRows[name], row.ID)
			}
		}
		e.settings = append(e.settings, group)
	}
	broker := e.index.Readers("broker/config")
	brokerRow := func(s config.Setting, names ...string) settingRow {
		row := e.settingRow(broker, s.Lab, names...)
		row.Meaning, row.Default = e.Say(s.English, s.Korean), s.Default
		return row
	}
	for i, section := range config.Sections {
		group := settingGroup{Title: e.Say(section.English, section.Korean), Anchor: fmt.Sprint("broker-", i+1)}
		for _, s := range section.Settings {
			group.Rows = append(group.Rows, brokerRow(s, s.Name))
		}
		add(group)
	}

	topics := settingGroup{Title: e.Say("A topic's own", "토픽별 설정"), Anchor: "topics", Note: e.Say(
		"The second name is the broker's default for all of its topics.", "둘째 이름은 모든 토픽의 기본값이 되는 브로커 설정입니다.")}
	for _, s := range config.TopicSettings {
		topics.Rows = append(topics.Rows, brokerRow(s.Setting, slices.Compact([]string{s.OnTopic, s.Name})...))
	}
	add(topics)

	quotas := settingGroup{Title: e.Say("Quotas", "쿼터"), Anchor: "quotas"}
	for _, s := range config.Quotas {
		quotas.Rows = append(quotas.Rows, e.settingRow(e.index.Readers("broker/apis"), s.Lab, s.Name))
		quotas.Rows[len(quotas.Rows)-1].Meaning = e.Say(s.English, s.Korean)
	}
	add(quotas)

	clients := settingGroup{Title: e.Say("Producers and consumers", "프로듀서와 컨슈머"), Anchor: "clients", Note: e.Say(
		"These belong to your application, not to the broker. The code is that of the console tools and their poll loop.",
		"브로커가 아니라 애플리케이션에 지정하는 설정입니다. 코드는 콘솔 도구와 그 poll 루프의 것입니다.")}
	client := e.index.Readers("internal/pollloop", "internal/tools/consoleproducer", "internal/cli")
	idle := strings.Fields(e.sources["broker/config/unused.txt"].text)
	for _, name := range cli.JavaNames {
		row := e.settingRow(client, 0, name)
		if e.settingRows[name] != "" {
			row.ID, row.Labs, row.Chapters = "client-"+name, nil, nil // the text means the broker's setting of this name
		}
		if len(row.Chapters)+len(row.Code) > 0 {
			clients.Rows = append(clients.Rows, row)
		} else if e.settingRows[name] == "" {
			idle = append(idle, name)
		}
	}
	add(clients)

	others := settingGroup{Title: e.Say("Only in Apache Kafka", "Apache Kafka에만 있는 설정"), Anchor: "others", Note: e.Say(
		"Glassbroker does not act on these.", "Glassbroker에서는 효과가 없는 설정입니다.")}
	slices.Sort(idle)
	for _, name := range slices.Compact(idle) {
		if e.settingRows[name] != "" {
			continue
		}
		if row := e.settingRow(&source.Readers{}, 0, name); len(row.Chapters) > 0 {
			others.Rows = append(others.Rows, row)
		} else {
			others.Idle = append(others.Idle, name)
		}
	}
	add(others)
}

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
		row.Chapters = append(row.Chapters, link{m.chapter.Title, m.path})
		lab := e.sources["labs/"+path.Base(path.Dir(m.chapter.file))+"/lab.sh"]
		if lab == nil {
			continue
		}
		at := 1 + slices.IndexFunc(strings.Split(lab.text, "\n"), func(line string) bool { return countNames(line, names) > 0 })
		if at > 0 || i == 0 {
			row.Labs = append(row.Labs, link{fmt.Sprint("lab-", m.chapter.Number), e.sourcePath(lab.path, at)})
		}
	}
	return row
}

// settingCode prefers code that acts on a setting to code that loads it, and code that a chapter explains to the rest.
func (e *edition) settingCode(readers *source.Readers, names []string) []link {
	var acting, naming []source.Use
	for _, name := range names {
		acting, naming = append(acting, readers.Acting(name)...), append(naming, readers.Naming(name)...)
	}
	rank := func(use source.Use) int {
		if path.Dir(use.File) == "broker/config" {
			return 2
		}
		return 1 - min(1, len(e.explaining(use.Symbol)))
	}
	if len(acting) == 0 {
		acting = naming
	}
	slices.SortStableFunc(acting, func(a, b source.Use) int { return rank(a) - rank(b) })
	var links []link
	for _, use := range acting {
		if rank(use) < 2 || len(links) == 0 {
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
