package live

import (
	"fmt"
	"slices"
	"strings"
)

// Text is one sentence in both languages.
type Text struct {
	English string `json:"en"`
	Korean  string `json:"ko"`
}

// Textf fills the same values into both. A value that is a Text gives each its own.
func Textf(english, korean string, values ...any) Text {
	inEnglish, inKorean := slices.Clone(values), slices.Clone(values)
	for i, value := range values {
		if text, isText := value.(Text); isText {
			inEnglish[i], inKorean[i] = text.English, text.Korean
		}
	}
	return Text{fmt.Sprintf(english, inEnglish...), fmt.Sprintf(korean, inKorean...)}
}

// And adds a sentence. Either may be empty.
func (t Text) And(next Text) Text {
	return Text{strings.TrimSpace(t.English + " " + next.English), strings.TrimSpace(t.Korean + " " + next.Korean)}
}

// Error lets a refusal reach the page in the reader's language.
func (t Text) Error() string { return t.English }

// some lists the first few of many names.
func some(names []string) Text {
	const most = 3
	if len(names) <= most {
		return Textf("%s", "%s", strings.Join(names, ", "))
	}
	return Textf("%s and %d more", "%s 외 %d개", strings.Join(names[:most], ", "), len(names)-most)
}
