package security

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// loginModule is one entry of Java's JAAS format. In a file, entries stand in named sections:
//
//	KafkaServer {
//	    org.apache.kafka.common.security.plain.PlainLoginModule required
//	    username="broker" password="secret"     // what this node logs in to others with
//	    user_broker="secret" user_alice="other";  // who may log in here
//	};
//
// No error from here quotes the text, which is full of passwords.
type loginModule struct {
	class   string
	options map[string]string
}

// jaasToken is one of: space or a comment, a text in quotes, a sign, or a word.
var jaasToken = regexp.MustCompile(`^(?s:(\s+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}=;]|[^\s{}=;"'/]+)`)

var (
	jaasEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`,
		`\n`, "\n", `\t`, "\t", `\r`, "\r", `\f`, "\f", `\b`, "\b", `\`, "")
	controlFlags = []string{"required", "requisite", "sufficient", "optional"}
)

// jaasReader is the tokens that are yet to be read.
type jaasReader struct{ tokens []string }

func newJAASReader(text string) (*jaasReader, error) {
	r := &jaasReader{}
	for rest := text; rest != ""; {
		match := jaasToken.FindStringSubmatch(rest)
		if match == nil {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return nil, fmt.Errorf("line %d has a quote or a comment that does not end, or a / outside of quotes", line)
		}
		if match[1] == "" {
			r.tokens = append(r.tokens, match[0])
		}
		rest = rest[len(match[0]):]
	}
	return r, nil
}

// skip passes over a sign, if that is what comes next.
func (r *jaasReader) skip(sign string) bool {
	if len(r.tokens) == 0 || r.tokens[0] != sign {
		return false
	}
	r.tokens = r.tokens[1:]
	return true
}

// word reads a word, or a text in quotes.
func (r *jaasReader) word() (word string, found bool) {
	if len(r.tokens) == 0 || strings.Contains("{}=;", r.tokens[0]) {
		return "", false
	}
	word = r.tokens[0]
	r.tokens = r.tokens[1:]
	if word[0] == '"' || word[0] == '\'' {
		word = jaasEscapes.Replace(word[1 : len(word)-1])
	}
	return word, true
}

func (r *jaasReader) module() (loginModule, error) {
	class, _ := r.word()
	flag, _ := r.word()
	if class == "" || !slices.Contains(controlFlags, strings.ToLower(flag)) {
		return loginModule{}, errors.New("an entry must begin with the name of a login module and the word required")
	}
	module := loginModule{class: class, options: map[string]string{}}
	for !r.skip(";") {
		name, hasName := r.word()
		hasSign := r.skip("=")
		value, hasValue := r.word()
		if !hasName || !hasSign || !hasValue {
			return loginModule{}, errors.New(`an entry must go on with name="value" pairs, and end with a semicolon`)
		}
		module.options[name] = value
	}
	return module, nil
}

// parseJAASLine reads the value of sasl.jaas.config.
func parseJAASLine(text string) (loginModule, error) {
	r, err := newJAASReader(text)
	if err != nil {
		return loginModule{}, err
	}
	module, err := r.module()
	if err == nil && len(r.tokens) > 0 {
		return loginModule{}, errors.New("it must hold one entry, and there is more after the semicolon")
	}
	return module, err
}

// parseJAASFile returns the entries of each section.
func parseJAASFile(text string) (map[string][]loginModule, error) {
	r, err := newJAASReader(text)
	if err != nil {
		return nil, err
	}
	sections := map[string][]loginModule{}
	for len(r.tokens) > 0 {
		name, named := r.word()
		if !named || !r.skip("{") || sections[name] != nil {
			return nil, errors.New("each section needs a name of its own and a {, as in KafkaServer {")
		}
		for !r.skip("}") {
			module, err := r.module()
			if err != nil {
				return nil, err
			}
			sections[name] = append(sections[name], module)
		}
		if !r.skip(";") {
			return nil, errors.New("a section must end with };")
		}
	}
	return sections, nil
}
