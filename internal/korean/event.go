package korean

import (
	"maps"
	"slices"
	"strings"
)

// Event is an event's sentence in Korean. A library's own message stays as it is.
func Event(kind, message string, facts map[string]string) string {
	known, found := sentences[kind]
	if !found {
		return message
	}
	facts = maps.Clone(facts)
	for _, name := range []string{"cause", "reason"} {
		if value, has := facts[name]; has {
			facts[name] = causeInKorean(value)
		}
	}
	return fillFacts(known.korean, facts)
}

// LoggedEvent is Event for a line of server.log, which has the facts only inside its message.
func LoggedEvent(kind, message string) string {
	facts, isEvent := eventFacts(kind, message)
	if !isEvent {
		return message
	}
	return Event(kind, message, facts)
}

func eventFacts(kind, message string) (map[string]string, bool) {
	known, found := sentences[kind]
	if !found {
		return nil, false
	}
	return readFacts(known.english, message, anything)
}

// eventOfAnyKind translates a message that comes without its kind. Of the sentences that
// fit, it takes the one with the most words of its own, and never one that is only a fact.
func eventOfAnyKind(message string) (korean string, found bool) {
	longest := 0
	for _, kind := range slices.Sorted(maps.Keys(sentences)) {
		facts, matches := eventFacts(kind, message)
		texts, _ := split(sentences[kind].english)
		if length := len(strings.Join(texts, "")); matches && length > longest {
			korean, longest = Event(kind, message, facts), length
		}
	}
	return korean, longest > 0
}

// ChapterOf is the number of the chapter that explains a kind of event.
func ChapterOf(kind string) (chapter int, found bool) {
	known, found := sentences[kind]
	return known.chapter, found
}
