package main

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"glassbroker/broker/apis"
	"glassbroker/broker/config"
	"glassbroker/internal/metrics"
)

// tables writes generated tables for one page, in its language.
type tables struct {
	root   fs.FS
	page   string
	korean bool
	text   strings.Builder
}

func table(root fs.FS, page, name string) (string, error) {
	t := &tables{root: root, page: page}
	_, t.korean = twinOf(page)
	switch name {
	case "settings":
		t.settings()
	case "topic-settings":
		t.topicSettings()
	case "idle-settings":
		t.idleSettings()
	case "apis":
		t.apis()
	case "metrics":
		t.metrics()
	case "quotas":
		t.settingsTable(config.Quotas)
	default:
		return "", fmt.Errorf("there is no table %q", name)
	}
	return strings.TrimLeft(t.text.String(), "\n"), nil
}

func (t *tables) pick(english, korean string) string {
	if t.korean {
		return korean
	}
	return english
}

func (t *tables) row(cells ...string) {
	for _, cell := range cells {
		t.text.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	t.text.WriteString("|\n")
}

func (t *tables) header(english, korean string) {
	titles := strings.Split(t.pick(english, korean), ", ")
	t.row(titles...)
	t.text.WriteString(strings.Repeat("|---", len(titles)) + "|\n")
}

func (t *tables) settings() {
	for _, section := range config.Sections {
		t.text.WriteString("\n### " + t.pick(section.English, section.Korean) + "\n\n")
		t.settingsTable(section.Settings)
	}
}

func (t *tables) settingsTable(settings []config.Setting) {
	t.header("Setting, Values, Default, Meaning, Lab", "설정, 값, 기본값, 뜻, 실습")
	for _, setting := range settings {
		t.setting(code(setting.Name), setting)
	}
}

func (t *tables) topicSettings() {
	t.header("On a topic<br>On a broker, Values, Default, Meaning, Lab", "토픽 설정<br>브로커 설정, 값, 기본값, 뜻, 실습")
	for _, setting := range config.TopicSettings {
		t.setting(bothNames(setting), setting.Setting)
	}
}

func (t *tables) idleSettings() {
	t.header("On a topic<br>On a broker, Values, Default, Why it does nothing", "토픽 설정<br>브로커 설정, 값, 기본값, 효과가 없는 이유")
	for _, s := range config.IdleSettings {
		t.row(bothNames(s), valuesOf(s.Setting), code(s.Default), t.pick(s.English, s.Korean))
	}
}

func bothNames(s config.TopicSetting) string {
	return strings.TrimSuffix(code(s.OnTopic)+"<br>"+code(s.Name), "<br>")
}

func (t *tables) setting(name string, s config.Setting) {
	t.row(name, valuesOf(s), code(s.Default), t.pick(s.English, s.Korean), t.lab(s.Lab))
}

func valuesOf(s config.Setting) string {
	values := strings.ToLower(s.Type.String())
	switch allowed := s.Allowed; {
	case allowed.OneOf != nil:
		values = code(strings.Join(allowed.OneOf, "`, `"))
	case allowed.Max != nil:
		values += fmt.Sprintf(", %d…%d", *allowed.Min, *allowed.Max)
	case allowed.Min != nil:
		values += fmt.Sprintf(", ≥ %d", *allowed.Min)
	}
	return values
}

func (t *tables) apis() {
	routes := map[apis.Route]string{
		apis.Served:    t.pick("The broker that gets it", "요청을 받은 브로커"),
		apis.Forwarded: t.pick("The controller, through any broker", "컨트롤러(어느 브로커로 보내도 전달)"),
		apis.Internal:  t.pick("The controller, for brokers only", "컨트롤러(브로커 전용)"),
	}
	t.header("Key, API, Versions, Answered by", "키, API, 버전, 응답하는 곳")
	for _, api := range apis.Table() {
		versions := fmt.Sprint(api.Min)
		if api.Max > api.Min {
			versions += fmt.Sprint("–", api.Max)
		}
		t.row(fmt.Sprint(api.Key.Int16()), api.Key.Name(), versions, routes[api.Route])
	}
}

func (t *tables) metrics() {
	for _, section := range metrics.Sections {
		t.text.WriteString("\n### " + t.pick(section.English, section.Korean) + "\n\n")
		t.header("Metric<br>MBean and attribute, Labels, Meaning, Chapter", "메트릭<br>MBean과 속성, 레이블, 뜻, 장")
		for _, m := range section.Metrics {
			inKafka := t.pick("none in Kafka", "카프카에는 없음")
			if m.MBean != "" {
				inKafka = code(m.MBean) + " " + m.Attribute
			}
			t.row(code(m.Name)+"<br>"+inKafka, code(strings.Join(m.Labels, "`, `")), t.pick(m.English, m.Korean), t.lab(m.Chapter))
		}
	}
}

// lab links to the chapter of that number.
func (t *tables) lab(number int) string {
	folders, _ := fs.Glob(t.root, fmt.Sprintf("chapters/%02d-*", number)) // the pattern is well formed
	if number == 0 || len(folders) == 0 {
		return ""
	}
	return fmt.Sprintf("[%d](%s)", number, linkFrom(t.page, path.Join(folders[0], t.pick("en.md", "ko.md"))))
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
