package book

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glassbroker/broker/config"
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
	brokerRow := func(readers *source.Readers, s config.Setting, names ...string) settingRow {
		row := e.settingRow(readers, s.Lab, names...)
		row.Meaning, row.Default = e.Say(s.English, s.Korean), s.Default
		for _, t := range config.TopicSettings {
			// log.retention.hours is log.retention.ms in a larger unit.
			if len(row.Code) == 0 && slices.Contains(t.BrokerNames(), s.Name) {
				row.Code = e.settingCode(readers, []string{t.OnTopic})
			}
		}
		return row
	}
	for i, section := range config.Sections {
		group := settingGroup{Title: e.Say(section.English, section.Korean), Anchor: fmt.Sprint("broker-", i+1)}
		for _, s := range section.Settings {
			group.Rows = append(group.Rows, brokerRow(e.readers.broker, s, s.Name))
		}
		add(group)
	}

	topics := settingGroup{Title: e.Say("A topic's own", "토픽별 설정"), Anchor: "topics", Note: e.Say(
		"The second name is the broker's default for all of its topics.", "둘째 이름은 모든 토픽의 기본값이 되는 브로커 설정입니다.")}
	for _, s := range config.TopicSettings {
		names := slices.Compact([]string{s.OnTopic, cmp.Or(s.Name, s.OnTopic)})
		topics.Rows = append(topics.Rows, brokerRow(e.readers.broker, s.Setting, names...))
	}
	add(topics)

	quotas := settingGroup{Title: e.Say("Quotas", "쿼터"), Anchor: "quotas"}
	for _, s := range config.Quotas {
		quotas.Rows = append(quotas.Rows, brokerRow(e.readers.quotas, s, s.Name))
	}
	add(quotas)

	clients := settingGroup{Title: e.Say("Producers and consumers", "프로듀서와 컨슈머"), Anchor: "clients", Note: e.Say(
		"These belong to your application, not to the broker. The defaults are those of Kafka 4.4's Java clients, and the code is that of the console tools and their poll loop.",
		"브로커가 아니라 애플리케이션에 지정하는 설정입니다. 기본값은 카프카 4.4 자바 클라이언트 기준이고, 코드는 콘솔 도구와 그 poll 루프의 것입니다.")}
	for _, s := range clientSettings() {
		row := e.settingRow(e.readers.clients, clientChapter(s.name), s.name)
		row.Meaning, row.Default = e.Say(s.english, s.korean), s.defaultIn(e.language)
		if e.settingRows[s.name] != "" {
			row.ID = "client-" + s.name // the broker has a setting of this name too
		}
		clients.Rows = append(clients.Rows, row)
	}
	add(clients)

	others := settingGroup{Title: e.Say("Only in Apache Kafka", "Apache Kafka에만 있는 설정"), Anchor: "others", Note: e.Say(
		"Glassbroker does not act on these.", "Glassbroker에서는 효과가 없는 설정입니다.")}
	idle := strings.Fields(e.sources["broker/config/unused.txt"].text)
	for _, s := range config.IdleSettings {
		idle = append(idle, s.OnTopic)
	}
	slices.Sort(idle)
	for _, name := range idle {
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
