package korean

import (
	"regexp"
	"slices"
	"strings"
)

// What a {fact} may stand for. A {fact...} always stands for anything.
const (
	anything   = `.*?`
	wordOrList = `\[[^]]*\]|\S+`
)

// eventFact stands for the sentence of any event, and is filled in with its Korean.
const eventFact = "event..."

// split cuts a sentence into its n facts' names and the n+1 texts around them.
func split(sentence string) (texts, names []string) {
	for {
		before, rest, _ := strings.Cut(sentence, "{")
		name, after, found := strings.Cut(rest, "}")
		if !found {
			return append(texts, sentence), names
		}
		texts = append(texts, before)
		names = append(names, name)
		sentence = after
	}
}

// factsOf lists a sentence's facts once each, in order of name.
func factsOf(sentence string) []string {
	_, names := split(sentence)
	slices.Sort(names)
	return slices.Compact(names)
}

// readFacts undoes fillFacts, if the text was made from this sentence.
func readFacts(sentence, text, value string) (map[string]string, bool) {
	texts, names := split(sentence)
	if slices.ContainsFunc(texts, func(part string) bool { return !strings.Contains(text, part) }) {
		return nil, false // most sentences are ruled out without making a pattern
	}
	pattern := "^" + regexp.QuoteMeta(texts[0])
	for i, name := range names {
		if strings.HasSuffix(name, "...") {
			pattern += "(" + anything + ")"
		} else {
			pattern += "(" + value + ")"
		}
		pattern += regexp.QuoteMeta(texts[i+1])
	}
	values := regexp.MustCompile(pattern + "$").FindStringSubmatch(text)
	if values == nil {
		return nil, false
	}
	facts := map[string]string{}
	for i, name := range names {
		facts[name] = values[i+1]
	}
	return facts, true
}

func fillFacts(sentence string, facts map[string]string) string {
	var replacements []string
	for name, value := range facts {
		replacements = append(replacements, "{"+name+"}", value)
	}
	return strings.NewReplacer(replacements...).Replace(sentence)
}
