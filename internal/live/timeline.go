package live

import (
	"slices"
	"strings"
	"sync"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/korean"
)

// remembered is how many entries are kept, of the routine ones and of the others each.
const remembered = 500

// Entry is a line of the timeline: a node's event, or a note of what was done to it.
type Entry struct {
	ID      int64  `json:"id"`
	Time    int64  `json:"time"` // milliseconds since 1970
	Level   string `json:"level"`
	Text    Text   `json:"text"`
	Routine bool   `json:"routine"`

	// A note has neither a node nor a source. It has a kind if it tells what the cluster did.
	Node    *int32 `json:"node,omitempty"`
	Kind    string `json:"kind,omitempty"`
	Source  string `json:"source,omitempty"`
	Chapter *int   `json:"chapter,omitempty"`
}

// Timeline merges the nodes' events. The zero value is empty.
type Timeline struct {
	mu      sync.Mutex
	count   int64
	entries map[bool][]Entry // by Routine, so that routine never pushes a decision out
}

// Note adds something that the reader, or the lab, has done.
func (t *Timeline) Note(text Text) {
	t.add(Entry{Time: time.Now().UnixMilli(), Level: "INFO", Text: text})
}

// Warn is a Note of something that went wrong.
func (t *Timeline) Warn(text Text) {
	t.add(Entry{Time: time.Now().UnixMilli(), Level: "WARN", Text: text})
}

// Explain is a Warn with its cause.
func (t *Timeline) Explain(text Text, cause Cause) {
	entry := Entry{Time: time.Now().UnixMilli(), Level: "WARN", Text: text.And(cause.Text)}
	if cause.Chapter > 0 {
		entry.Chapter = &cause.Chapter
	}
	t.add(entry)
}

// routine lists the events that only repeat what another has told.
var routine = []string{
	"became-follower", "became-leader", "broker-registered", "folder-formatted", "group-resumes", "groups-loaded", "groups-unloaded",
	"library", "logs-loaded", "quorum-awaits-voters", "waiting-for-controller", "zookeeper-connected", "leader-unreachable",
	"transactions-loaded",
}

func (t *Timeline) addEvent(node int32, image *metadata.Image, event events.Entry) {
	partition := event.Facts["partition"]
	topic := partition[:max(0, strings.LastIndex(partition, "-"))]
	entry := Entry{
		Time: event.Time.UnixMilli(), Level: event.Level, Text: Text{event.Message, korean.Event(event.Kind, event.Message, event.Facts)},
		Node: &node, Kind: event.Kind, Source: event.Source,
		Routine: slices.Contains(routine, event.Kind) || image.IsInternal(topic),
	}
	if chapter, found := korean.ChapterOf(event.Kind); found {
		entry.Chapter = &chapter
	}
	t.add(entry)
}

func (t *Timeline) add(entry Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[bool][]Entry{}
	}
	t.count++
	entry.ID = t.count
	kept := t.entries[entry.Routine]
	t.entries[entry.Routine] = append(kept[max(0, len(kept)-remembered+1):], entry)
}

// after returns the entries that were added after the one with that id, in no order.
func (t *Timeline) after(id int64) []Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Concat(t.entries[false], t.entries[true]), func(e Entry) bool { return e.ID <= id })
}
