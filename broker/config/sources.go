package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Property is a setting as somebody wrote it.
type Property struct {
	Name, Value string
	// Where is what to fix when the value is wrong: a line, a variable or a flag.
	Where string
}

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
			problems = append(problems, fmt.Errorf("--override: %q is not name=value", withoutSecret(override)))
			continue
		}
		read = append(read, Property{strings.TrimSpace(name), strings.TrimSpace(value), "--override"})
	}
	return read, errors.Join(problems...)
}
