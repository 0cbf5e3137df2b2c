package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"glassbroker/broker/events"
	"glassbroker/internal/cluster"
	"glassbroker/internal/inspect"
)

// Events is what a broker has said. A test names an event by its kind and its facts,
// so that its sentence can be reworded.
type Events struct {
	t     testing.TB
	read  func() []events.Entry
	facts func() ([]events.Entry, error) // the same events or the latest of them, with their facts
}

// EventsOf is what a node has said over all of its starts. Its log has no facts apart
// from the sentence, so an event that is awaited with facts must be among the last
// thousand of the process that is running now.
func EventsOf(t testing.TB, node *cluster.Node) Events {
	return Events{
		t:    t,
		read: func() []events.Entry { return parseEvents(node.Output()) },
		facts: func() ([]events.Entry, error) {
			pid := node.PID()
			if pid == 0 {
				return nil, fmt.Errorf("node %d is not running", node.ID)
			}
			return inspect.Process(pid).Events(t.Context(), 0)
		},
	}
}

// NextEvents is what code in the test's own process logs to a handler from now on.
func NextEvents(t testing.TB, handler *events.Handler) Events {
	var latest int64
	for _, entry := range handler.After(0) {
		latest = entry.Sequence
	}
	return Events{
		t:     t,
		read:  func() []events.Entry { return handler.After(latest) },
		facts: func() ([]events.Entry, error) { return handler.After(latest), nil },
	}
}

// Await waits for an event of a kind that has all of these facts.
func (e Events) Await(kind string, facts ...Fact) {
	e.t.Helper()
	Wait(e.t, func() error { return e.find(kind, facts) })
}

// Count is how many events of a kind there have been so far.
func (e Events) Count(kind string) int { return len(ofKind(e.read(), kind)) }

func (e Events) find(kind string, facts []Fact) error {
	if e.Count(kind) == 0 {
		return fmt.Errorf("there is no %s event", kind)
	}
	if len(facts) == 0 {
		return nil
	}
	entries, err := e.facts()
	if err != nil {
		return fmt.Errorf("reading the facts of a %s event: %w", kind, err)
	}
	var seen []map[string]string
	for _, entry := range ofKind(entries, kind) {
		if !slices.ContainsFunc(facts, func(fact Fact) bool { return !fact.holdsFor(entry) }) {
			return nil
		}
		seen = append(seen, entry.Facts)
	}
	return fmt.Errorf("no %s event has %v: they have %v", kind, facts, seen)
}

func ofKind(entries []events.Entry, kind string) []events.Entry {
	return slices.DeleteFunc(entries, func(entry events.Entry) bool { return entry.Kind != kind })
}

// A line of the log begins with its time, level, channel and kind.
var eventLine = regexp.MustCompile(`(?m)^\[[^]\n]*\] \w+ \[[^]\n]*\] ([\w-]+): `)

func parseEvents(log string) []events.Entry {
	var entries []events.Entry
	for _, line := range eventLine.FindAllStringSubmatch(log, -1) {
		entries = append(entries, events.Entry{Kind: line[1]})
	}
	return entries
}

// Fact is something that an event must say.
type Fact struct {
	name, text string
	partial    bool
}

// Is asks for a fact with this value, of the type that the broker gives it or as text.
func Is(name string, value any) Fact { return Fact{name: name, text: events.Text(value)} }

// Mentions asks for part of a fact that is itself a sentence, such as a cause.
func Mentions(name, text string) Fact { return Fact{name: name, text: text, partial: true} }

func (f Fact) holdsFor(entry events.Entry) bool {
	value, given := entry.Facts[f.name]
	if f.partial {
		return given && strings.Contains(value, f.text)
	}
	return given && value == f.text
}

func (f Fact) String() string {
	if f.partial {
		return fmt.Sprintf("%s mentioning %q", f.name, f.text)
	}
	return fmt.Sprintf("%s=%s", f.name, f.text)
}
