package container

import (
	"maps"
	"slices"
	"strings"

	"glassbroker/broker/config"
)

// settings is what the user wrote, in the three places that a node reads. It
// checks nothing: the node does, and knows where each value came from.
type settings struct {
	file      string
	fromFile  map[string]string
	variables map[string]string
	overrides map[string]string
	// defaults lists the settings that setDefault has added.
	defaults map[string]string
}

func newSettings(file string, environment, overrides []string) *settings {
	s := &settings{variables: pairs(environment), overrides: pairs(overrides), defaults: map[string]string{}}
	s.useFile(file)
	return s
}

func pairs(entries []string) map[string]string {
	values := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		values[strings.TrimSpace(name)] = value
	}
	return values
}

func (s *settings) useFile(file string) {
	s.file = file
	s.fromFile = map[string]string{}
	properties, _ := config.ReadProperties(file) // the node reads it again, and reports what is wrong
	for _, property := range properties {
		s.fromFile[property.Name] = strings.TrimSpace(property.Value)
	}
}

// get returns the last word on a setting, or "".
func (s *settings) get(name string) string {
	if value, found := s.overrides[name]; found {
		return strings.TrimSpace(value)
	}
	if value := strings.TrimSpace(s.variables[variableOf(name)]); value != "" {
		return value
	}
	return s.fromFile[name]
}

// set gives a setting a value that wins over the file's.
func (s *settings) set(name, value string) { s.variables[variableOf(name)] = value }

// setDefault gives a setting a value unless the user has.
func (s *settings) setDefault(name, value string) {
	if s.get(name) == "" && value != "" {
		s.set(name, value)
		s.defaults[name] = value
	}
}

// take removes a variable that the node would mistake for a setting.
func (s *settings) take(variable string) string {
	value := s.variables[variable]
	delete(s.variables, variable)
	return strings.TrimSpace(value)
}

func (s *settings) environment() []string {
	var entries []string
	for _, variable := range slices.Sorted(maps.Keys(s.variables)) {
		entries = append(entries, variable+"="+s.variables[variable])
	}
	return entries
}

// variableOf turns num.io.threads into KAFKA_NUM_IO_THREADS.
func variableOf(name string) string {
	return "KAFKA_" + strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
}
