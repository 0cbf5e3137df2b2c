package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadProperties reads a Java properties file, in order. As in Java, a value keeps the
// spaces at its end, which matter in a separator. With an error it still returns the
// lines that it could read.
func ReadProperties(file string) ([]Property, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parseProperties(file, content)
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// indentation is what Java skips at the start of a line.
const indentation = " \t\f"

// parseProperties hands the library one setting at a time, because the library
// does not say which line a setting came from.
func parseProperties(file string, content []byte) ([]Property, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var read []Property
	var problems []error
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	lines := lineEnd.Split(string(content), -1)
	for i := 0; i < len(lines); i++ {
		where := fmt.Sprintf("%s:%d", file, i+1)
		visible := strings.TrimSpace(lines[i])
		if visible == "" || visible[0] == '#' || visible[0] == '!' {
			continue
		}
		line := lines[i][strings.Index(lines[i], visible):]
		for continues(line) {
			line = line[:len(line)-1]
			i++
			if i < len(lines) {
				line += strings.TrimLeft(lines[i], indentation)
			}
		}
		parsed, err := loader.LoadBytes([]byte(escapes.ReplaceAllStringFunc(line, joinSurrogates)))
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: this line is not name=value (a backslash is written \\\\)", where))
			continue
		}
		for name, value := range parsed.Map() {
			read = append(read, Property{Name: strings.TrimSpace(name), Value: value, Where: where})
		}
	}
	return read, errors.Join(problems...)
}

// continues reports whether a line ends in a backslash that is not itself escaped.
func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// escapes finds a surrogate pair, or an escaped backslash, which must not be taken to begin one.
var escapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// joinSurrogates turns \ud83d\ude00, which is how Java writes one emoji, into that
// character. The library would read each half by itself.
func joinSurrogates(escape string) string {
	if escape == `\\` {
		return escape
	}
	high, _ := strconv.ParseInt(escape[2:6], 16, 32) // the pattern allows only hexadecimal digits
	low, _ := strconv.ParseInt(escape[8:], 16, 32)
	return string(utf16.DecodeRune(rune(high), rune(low)))
}
