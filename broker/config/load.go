package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"glassbroker/broker/events"
)

// Load reads a node's settings: the file (which may be ""), then the KAFKA_*
// variables among environment, then the name=value overrides.
//
// The error lists everything that is wrong, a line each, so that one round of
// editing is enough. The warnings come with it too: a misspelt name is often why
// another setting is missing.
func Load(file string, environment, overrides []string) (*Broker, []events.Event, error) {
	var fromFile []Property
	var fileErr error
	if file != "" {
		if fromFile, fileErr = ReadProperties(file); fromFile == nil && fileErr != nil {
			return nil, nil, fileErr
		}
	}
	b, warnings, err := load(fromFile, fileErr, environment, overrides)
	if file != "" && len(fromFile) == 0 {
		warnings = append(warnings, events.Server.Warn("no-settings", "{file} has no settings in it", "file", file))
	}
	return b, warnings, err
}

func load(fromFile []Property, fileErr error, environment, overrides []string) (*Broker, []events.Event, error) {
	l := &loader{written: map[string]Property{}, defaults: map[string]string{}, refused: map[string]bool{}}
	fromFlags, flagErr := fromOverrides(overrides)
	l.problems = []error{fileErr, flagErr}
	l.warnOfRepeats(fromFile)
	l.accept(slices.Concat(fromFile, fromEnvironment(environment), fromFlags))

	b := &Broker{static: map[string]string{}, defaults: l.defaults}
	l.roles(b)
	l.listeners(b)
	l.voters(b)
	l.identity(b, environment)
	l.metrics(environment)
	l.security(b, environment)
	l.fill(b)
	l.compare()
	l.consumerProtocol(b)
	if err := errors.Join(l.problems...); err != nil {
		return nil, l.warnings, err
	}
	for name, property := range l.written {
		b.static[name] = shown(property)
	}
	return b, l.warnings, nil
}

// loader gathers problems as it goes, instead of stopping at the first.
type loader struct {
	written  map[string]Property // the last word on each setting in the table
	defaults map[string]string   // where this node's default is not the table's
	// refused holds the settings that are wrong in themselves. Rules that relate
	// them to others keep quiet, or one typing mistake would read as five.
	refused  map[string]bool
	problems []error
	warnings []events.Event
}

// accept checks each setting by itself. A value that a later source replaces is
// never looked at, so a variable can mend a file that cannot be edited.
func (l *loader) accept(all []Property) {
	last := map[string]int{}
	for i, property := range all {
		last[property.Name] = i
	}
	for _, i := range slices.Sorted(maps.Values(last)) {
		property := all[i]
		property.Value = strings.TrimSpace(property.Value) // as Kafka does, whatever the setting's type
		if isDynamicOnly(property.Name) {
			l.warnDynamicOnly(property)
			continue
		}
		setting, _, known := declaration(property.Name)
		_, isIdle := idleByName[property.Name]
		if !known || isIdle {
			l.explainUnused(property)
		}
		if !known {
			continue
		}
		if property.Value == "" && setting.Default == "" {
			continue // as good as not set
		}
		l.written[property.Name] = property
		if err := checkWritten(setting, property.Value); err != nil {
			l.refuse(property.Name, "%v", err)
		}
	}
}

var trailingComment = regexp.MustCompile(`(^|\s+)(#|//\s).*`)

// checkWritten first looks for habits from shell and YAML. Java takes quotes and
// comments as part of the value, and would make a folder named "data" # here.
func checkWritten(setting Setting, written string) error {
	if setting.Type == password {
		return checkSecret(written)
	}
	uncommented := trailingComment.ReplaceAllString(written, "")
	bare := strings.Trim(uncommented, "\"'“”‘’")
	switch {
	case uncommented != written:
		return fmt.Errorf("a comment needs a line of its own. Write %s=%s", setting.Name, events.Text(bare))
	case bare != written:
		return fmt.Errorf("quotes would be part of the value. Write %s=%s", setting.Name, events.Text(bare))
	case strings.ContainsRune(written, utf8.RuneError):
		return errors.New("the value is not UTF-8. Save the file as UTF-8")
	case strings.ContainsFunc(written, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\t' }):
		return errors.New("the value holds an invisible character. Type it again")
	case strings.Contains(written, "${"):
		return errors.New("${...} is not filled in. Write the value, or set it with a KAFKA_* variable")
	}
	return setting.check(written)
}

func (l *loader) warnOfRepeats(file []Property) {
	seen := map[string]Property{}
	for _, property := range file {
		if earlier, found := seen[property.Name]; found && strings.TrimSpace(earlier.Value) != strings.TrimSpace(property.Value) {
			l.warnings = append(l.warnings, events.Server.Warn("setting-repeated",
				"{where}: {setting} is also set at {earlier}, and the later line wins",
				"where", property.Where, "setting", property.Name, "earlier", earlier.Where))
		}
		seen[property.Name] = property
	}
}

// compare holds the rules between two numbers.
func (l *loader) compare() {
	for _, pair := range [][2]string{
		// A follower that is only waiting for records must not look dead or slow.
		{"replica.fetch.wait.max.ms", "replica.lag.time.max.ms"},
		{"replica.fetch.wait.max.ms", "replica.socket.timeout.ms"},
		{"group.min.session.timeout.ms", "group.max.session.timeout.ms"},
	} {
		if smaller, larger := pair[0], pair[1]; l.sound(smaller, larger) && l.get(smaller).int64() > l.get(larger).int64() {
			l.problem(larger, "it must be at least %s, which is %s", smaller, l.get(smaller))
		}
	}
	const memory, largest = "queued.max.request.bytes", "socket.request.max.bytes"
	if limit := l.get(memory).int64(); l.sound(memory, largest) && limit > 0 && limit < l.get(largest).int64() {
		l.problem(memory, "it must be -1 or at least %s, which is %s", largest, l.get(largest))
	}
	for _, name := range brokerNames("log.retention.ms") {
		if l.sound(name) && l.isSet(name) && l.get(name).int64() == 0 {
			l.problem(name, "%s", zeroRetention)
		}
	}
}

func (l *loader) get(name string) value {
	if property, found := l.written[name]; found {
		return value(property.Value)
	}
	return value(defaultOf(name, l.defaults))
}

func defaultOf(name string, own map[string]string) string {
	if value, found := own[name]; found {
		return value
	}
	return byName[name].Default
}

func (l *loader) isSet(name string) bool {
	_, found := l.written[name]
	return found
}

func (l *loader) sound(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return l.refused[name] })
}

// refuse reports a value that is wrong whatever the other settings say.
func (l *loader) refuse(name, format string, arguments ...any) {
	l.refused[name] = true
	l.problem(name, format, arguments...)
}

// problem reports a setting with its value and the place that it came from.
func (l *loader) problem(name, format string, arguments ...any) {
	subject := fmt.Sprintf("%s is not set", name)
	if property, found := l.written[name]; found {
		subject = fmt.Sprintf("%s: %s=%s", property.Where, name, events.Text(shown(property)))
	} else if l.get(name) != "" {
		subject = fmt.Sprintf("%s=%s (the default)", name, l.get(name))
	}
	l.problems = append(l.problems, fmt.Errorf("%s: %s", subject, fmt.Sprintf(format, arguments...)))
}

// fill copies the settings that need no more than their own check.
func (l *loader) fill(b *Broker) {
	for _, section := range Sections {
		for _, setting := range section.Settings {
			setting.fill(b, l.get(setting.Name))
		}
	}
	b.ZooKeeperConnectTimeout = cmp.Or(b.ZooKeeperConnectTimeout, b.ZooKeeperSessionTimeout)
}
