package book

import (
	_ "embed" // for the table
	"strings"
)

// clientTable has a paragraph for each setting of Java's clients: NAME = DEFAULT,
// then its meaning in English, then in Korean.
//
//go:embed client_settings.txt
var clientTable string

type clientSetting struct{ name, initial, english, korean string }

func clientSettings() []clientSetting {
	var settings []clientSetting
	for paragraph := range strings.SplitSeq(strings.TrimSpace(clientTable), "\n\n") {
		var s clientSetting
		heading, meanings, _ := strings.Cut(paragraph, "\n\t")
		s.name, s.initial, _ = strings.Cut(heading, " = ")
		s.english, s.korean, _ = strings.Cut(meanings, "\n\t")
		settings = append(settings, s)
	}
	return settings
}

// defaultIn translates the words that stand where there is no value.
func (s clientSetting) defaultIn(l language) string {
	korean := strings.NewReplacer("required", "없음(필수)", "unset", "없음", "generated", "자동 생성", "(producer)", "(프로듀서)", "(consumer)", "(컨슈머)")
	return l.Say(strings.Replace(s.initial, "required", "none, and it is required", 1), korean.Replace(s.initial))
}

// clientChapter is for the settings whose subject a chapter teaches without writing their names.
func clientChapter(name string) int {
	switch name {
	case "allow.auto.create.topics":
		return 1
	case "enable.idempotence", "retries", "partitioner.class", "partitioner.ignore.keys", "partitioner.adaptive.partitioning.enable":
		return 2
	case "fetch.min.bytes":
		return 4
	case "client.id":
		return 6
	}
	return 0
}
