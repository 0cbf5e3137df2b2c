package config

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A setting is declared once, as a field of Broker or of Topic. This file turns those
// fields into the lists that checking, describing and the docs go by, and fills them in.

//go:embed broker_settings.go topic_settings.go idle_settings.go security_settings.go
var declarations embed.FS

type (
	// section is a field that begins a subject. Its comment is the title.
	section struct{}
	// noField is a setting that is read by hand, on the way to some other field.
	noField struct{}
)

// Section is the settings of one subject.
type Section struct {
	English, Korean string
	Settings        []Setting
}

// TopicSetting is a setting that a topic has under one name, and that a broker
// has under another as the default for its topics. Both can change at any time.
// Name is empty for the few that only a topic has.
type TopicSetting struct {
	OnTopic string
	Setting
}

// Sections holds a node's own settings. All but the dynamic ones are read once, at the
// start. With TopicSettings, it is every setting that this broker acts on.
var Sections = slices.Concat(sectionsOf[Broker]("broker_settings.go"), securitySections)

func sectionsOf[T any](file string) (sections []Section) {
	for field, setting := range declared[T](file) {
		if field.Type == reflect.TypeFor[section]() {
			sections = append(sections, Section{English: setting.English, Korean: setting.Korean})
		} else if setting.Name != "" {
			last := &sections[len(sections)-1]
			last.Settings = append(last.Settings, setting)
		}
	}
	return sections
}

// TopicSettings holds the settings that can change while the cluster runs.
var TopicSettings = topicSettingsOf[Topic]("topic_settings.go")

// allTopicSettings is every setting that a topic of Kafka has.
var allTopicSettings = slices.Concat(TopicSettings, IdleSettings)

func topicSettingsOf[T any](file string) (settings []TopicSetting) {
	for field, setting := range declared[T](file) {
		if onTopic := field.Tag.Get("onTopic"); onTopic != "" {
			settings = append(settings, TopicSetting{OnTopic: onTopic, Setting: setting})
		}
	}
	return settings
}

var typeNames = map[string]kmsg.ConfigType{
	"boolean": boolean, "string": text, "list": list, "short": short, "int": integer, "long": long, "double": double,
	"password": password,
}

// declared yields each field of T, which is the first type in file, with what its tag
// and its comment say.
func declared[T any](file string) iter.Seq2[reflect.StructField, Setting] {
	comments := fieldComments(file)
	return func(yield func(reflect.StructField, Setting) bool) {
		fields := reflect.TypeFor[T]()
		for i := range fields.NumField() {
			field := fields.Field(i)
			setting := fromTag(field.Tag)
			setting.English, setting.Korean = bothLanguages(comments[i])
			setting.field = i
			if field.Name == "_" || field.Tag.Get("read") == "by hand" {
				setting.field = -1
			}
			if !yield(field, setting) {
				return
			}
		}
	}
}

func fromTag(tag reflect.StructTag) Setting {
	bound := func(key string) *int64 {
		if written, has := tag.Lookup(key); has {
			return new(value(written).int64())
		}
		return nil
	}
	return Setting{
		Name: tag.Get("name"), Type: typeNames[tag.Get("type")], Default: tag.Get("default"), Lab: value(tag.Get("lab")).int(),
		Allowed: Allowed{Min: bound("min"), Max: bound("max"), OneOf: Split(tag.Get("oneOf"))},
		Dynamic: value(tag.Get("dynamic")).bool(),
	}
}

// fieldComments returns the comment above each field of a file's first type. The
// file has been compiled, so it can be read and parsed.
func fieldComments(file string) (comments []string) {
	source, _ := declarations.ReadFile(file)
	parsed, _ := parser.ParseFile(token.NewFileSet(), file, source, parser.ParseComments)
	for node := range ast.Preorder(parsed) {
		if fields, found := node.(*ast.StructType); found {
			for _, field := range fields.Fields.List {
				comments = append(comments, slices.Repeat([]string{field.Doc.Text()}, len(field.Names))...)
			}
			break
		}
	}
	return comments
}

// bothLanguages splits a comment whose last line is the Korean.
func bothLanguages(comment string) (english, korean string) {
	lines := strings.Split(strings.TrimSpace(comment), "\n")
	return strings.Join(lines[:len(lines)-1], " "), lines[len(lines)-1]
}

// fill gives a setting's field of target, a *Broker or a *Topic, its checked value.
func (s Setting) fill(target any, v value) {
	if s.field < 0 {
		return
	}
	field := reflect.ValueOf(target).Elem().Field(s.field)
	switch {
	case field.Type() == reflect.TypeFor[time.Duration]():
		field.SetInt(int64(v.duration(s.unit())))
	case field.CanInt():
		field.SetInt(v.int64())
	case field.CanFloat():
		field.SetFloat(v.float())
	case field.Kind() == reflect.Bool:
		field.SetBool(v.bool())
	default:
		field.SetString(string(v))
	}
}

// unit is what a length of time is counted in. Kafka's names end with it.
func (s Setting) unit() time.Duration {
	switch {
	case strings.HasSuffix(s.Name, ".minutes"):
		return time.Minute
	case strings.HasSuffix(s.Name, ".seconds"):
		return time.Second
	}
	return time.Millisecond
}
