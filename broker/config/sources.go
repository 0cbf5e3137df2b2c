package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Property is a setting as somebody wrote it.
type Property struct {
	Name, Value string
	// Where is what to fix when the value is wrong: a line, a variable or a flag.
	Where string
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// ReadProperties reads a Java properties file, in order. With an error it still
// returns the lines that it could read.
func ReadProperties(file string) ([]Property, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parseProperties(file, content)
}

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
		where, line := fmt.Sprintf("%s:%d", file, i+1), strings.TrimSpace(lines[i])
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		for continues(line) && i+1 < len(lines) {
			i++
			line = line[:len(line)-1] + strings.TrimSpace(lines[i])
		}
		parsed, err := loader.LoadBytes([]byte(line))
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: this line is not name=value (a backslash is written \\\\)", where))
			continue
		}
		for name, value := range parsed.Map() {
			read = append(read, Property{strings.TrimSpace(name), strings.TrimSpace(value), where})
		}
	}
	return read, errors.Join(problems...)
}

// continues reports whether a line ends in a backslash that is not itself escaped.
func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// notSettings are the variables that Kafka's launch scripts keep for the JVM.
var notSettings = regexp.MustCompile(`^KAFKA_((.*_)?OPTS|JMX_.*|(TOOLS_)?LOG4J_.*|VERSION|HOME|LOG|DEBUG)$`)

// fromEnvironment picks out the settings by the rules of Kafka's Docker images.
func fromEnvironment(environment []string) []Property {
	var read []Property
	for _, entry := range environment {
		variable, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(variable, "KAFKA_") && !notSettings.MatchString(variable) {
			read = append(read, Property{settingName(variable), strings.TrimSpace(value), variable})
		}
	}
	return read
}

// settingName turns KAFKA_NUM_IO_THREADS into num.io.threads.
func settingName(variable string) string {
	name := strings.TrimPrefix(strings.ToLower(variable), "kafka_")
	return strings.NewReplacer("___", "-", "__", "_", "_", ".").Replace(name)
}

func fromOverrides(overrides []string) ([]Property, error) {
	var read []Property
	var problems []error
	for _, override := range overrides {
		name, value, found := strings.Cut(override, "=")
		if !found {
			problems = append(problems, fmt.Errorf("--override: %q is not name=value", override))
			continue
		}
		read = append(read, Property{strings.TrimSpace(name), strings.TrimSpace(value), "--override"})
	}
	return read, errors.Join(problems...)
}
