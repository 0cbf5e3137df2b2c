package events

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Channel says which part of the broker is speaking.
type Channel string

// The channels. Controller is what was decided for the cluster, and StateChange
// is what this broker did about it.
const (
	Server       Channel = "server"
	Network      Channel = "network"
	Storage      Channel = "storage"
	Controller   Channel = "controller"
	StateChange  Channel = "state-change"
	Groups       Channel = "groups"
	Transactions Channel = "transactions"
)

// Channels lists them all.
var Channels = []Channel{Server, Network, Storage, Controller, StateChange, Groups, Transactions}

// Event is one decision and its cause.
type Event struct {
	Channel Channel
	Level   slog.Level
	// Kind names the sentence, such as "leader-elected". One kind has one
	// sentence, so that a reader can match it or translate it.
	Kind string
	// Sentence has a {name} wherever one of the Facts belongs.
	Sentence string
	// Facts alternate between a name and its value, as in slog.
	Facts []any

	decidedAt uintptr
}

// Info describes something that Kafka is meant to do.
func (c Channel) Info(kind, sentence string, facts ...any) Event {
	return c.event(slog.LevelInfo, kind, sentence, facts)
}

// Warn describes something that the operator should look at.
func (c Channel) Warn(kind, sentence string, facts ...any) Event {
	return c.event(slog.LevelWarn, kind, sentence, facts)
}

// Error describes something that has stopped working.
func (c Channel) Error(kind, sentence string, facts ...any) Event {
	return c.event(slog.LevelError, kind, sentence, facts)
}

func (c Channel) event(level slog.Level, kind, sentence string, facts []any) Event {
	var caller [1]uintptr
	runtime.Callers(3, caller[:])
	return Event{c, level, kind, sentence, facts, caller[0]}
}

// Log hands the event to the process's slog handler.
func (e Event) Log() {
	record := slog.NewRecord(time.Now(), e.Level, e.String(), e.decidedAt)
	record.Add("channel", string(e.Channel), "kind", e.Kind, slog.Group("facts", e.Facts...))
	// A log that cannot be written has nowhere to report that.
	_ = destination().Handle(context.Background(), record)
}

// LogAll logs the events that a rule returned, in order.
func LogAll(events []Event) {
	for _, event := range events {
		event.Log()
	}
}

// String is the sentence with its facts filled in.
func (e Event) String() string {
	var replacements []string
	for i := 0; i+1 < len(e.Facts); i += 2 {
		replacements = append(replacements, fmt.Sprintf("{%v}", e.Facts[i]), Text(e.Facts[i+1]))
	}
	return strings.NewReplacer(replacements...).Replace(e.Sentence)
}

// Text prints a fact. Client ids and group names come from strangers, so one
// that could forge a line or steer a terminal is quoted.
func Text(fact any) string {
	switch fact := fact.(type) {
	case time.Duration:
		return strconv.FormatInt(fact.Milliseconds(), 10) + " ms"
	case []int32:
		return strings.ReplaceAll(fmt.Sprint(fact), " ", ",")
	case map[string]string:
		return Text(strings.TrimPrefix(fmt.Sprint(fact), "map"))
	}
	text := fmt.Sprint(fact)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
		return strconv.Quote(text)
	}
	return text
}

// isControl lets through every kind of space, and the two joiners that emoji and some
// scripts are spelled with.
func isControl(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }
