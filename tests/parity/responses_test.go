//go:build parity

package parity

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// tree is a response, or a part of one. Each value is a tree or a string.
type tree map[string]any

// The fields that tell the elements of a list apart. Kafka's lists come in the order
// of its hash tables, so they are compared by these and not by position.
var labels = []string{
	"Topic", "TopicID", "Partition", "Group", "ResourceType", "ResourceName", "Name", "Key", "Type", "NodeID", "ReplicaID",
	"MemberID", "TransactionalID",
}

// reader turns a response into a tree. rewrite gets each field's name and text, and
// replaces what would differ between two runs of one broker.
type reader struct {
	rewrite func(field, text string) string
}

func (r reader) read(field string, value reflect.Value) any {
	switch kind := value.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && value.IsNil():
		return "null"
	case kind == reflect.Pointer:
		return r.read(field, value.Elem())
	case kind == reflect.Struct:
		return r.readStruct(value)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		return r.readList(value)
	case kind == reflect.Array, kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return r.rewrite(field, fmt.Sprintf("0x%x", value.Interface()))
	case kind == reflect.String:
		return r.rewrite(field, fmt.Sprintf("%q", value.Interface()))
	}
	return r.rewrite(field, fmt.Sprint(value.Interface()))
}

func (r reader) readStruct(value reflect.Value) tree {
	fields := tree{}
	for i := range value.NumField() {
		name := value.Type().Field(i).Name
		if tags, unknown := value.Field(i).Interface().(kmsg.Tags); unknown {
			fields[name] = fmt.Sprint(tags.Len())
		} else {
			fields[name] = r.read(name, value.Field(i))
		}
	}
	return fields
}

func (r reader) readList(value reflect.Value) tree {
	elements := tree{}
	for i := range value.Len() {
		element := r.readStruct(value.Index(i))
		label := labelOf(element)
		for elements[label] != nil {
			label += " again"
		}
		elements[label] = element
	}
	return elements
}

func labelOf(element tree) string {
	if key, isAPI := element["ApiKey"]; isAPI {
		return key.(string)
	}
	if entity, isQuota := element["Entity"].(tree); isQuota {
		return strings.Join(slices.Sorted(maps.Keys(entity)), ",")
	}
	var parts []string
	for _, name := range labels {
		text, _ := element[name].(string)
		text = strings.Trim(text, `"`)
		if text != "" && text != "null" && text != noID && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

// differences has one line for each field that differs, or that one side lacks.
func differences(path string, here, kafka any) (lines []string) {
	ours, oursIsTree := here.(tree)
	theirs, theirsIsTree := kafka.(tree)
	if !oursIsTree || !theirsIsTree {
		if brief(here) == brief(kafka) {
			return nil
		}
		return []string{fmt.Sprintf("%s: here %s, in Kafka %s", path, brief(here), brief(kafka))}
	}
	names := slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		lines = append(lines, differences(path+"/"+name, ours[name], theirs[name])...)
	}
	return lines
}

func brief(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case tree:
		return "present"
	}
	return "absent"
}

func TestDifferencesIgnoreOrderAndNothingElse(t *testing.T) {
	read := func(topics ...any) any {
		response := reflect.ValueOf(&kmsg.FetchResponse{}).Elem()
		fill(response, with{"Topics": list(topics)})
		return reader{func(_, text string) string { return text }}.read("", response)
	}
	topic := func(name string, partition with) with { return with{"Topic": name, "Partitions": partition} }
	a, b := topic("a", with{}), topic("b", with{})
	assert.Empty(t, differences("Fetch", read(a, b), read(b, a)))
	assert.Equal(t, []string{"Fetch/Topics/a again: here present, in Kafka absent", "Fetch/Topics/b: here absent, in Kafka present"},
		differences("Fetch", read(a, a), read(a, b)))
	assert.Equal(t, []string{
		"Fetch/Topics/a/Partitions/0/AbortedTransactions: here null, in Kafka present",
		"Fetch/Topics/a/Partitions/0/HighWatermark: here 0, in Kafka 7",
	}, differences("Fetch", read(a), read(topic("a", with{"AbortedTransactions": list{}, "HighWatermark": 7}))))
}
