package korean

import "maps"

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

// ChapterOf is the number of the chapter that explains a kind of event.
func ChapterOf(kind string) (chapter int, found bool) {
	known, found := sentences[kind]
	return known.chapter, found
}
