package config

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Entry is a setting's value in force, and how it came to be that.
type Entry struct {
	Name     string
	Value    *string
	Source   kmsg.ConfigSource
	ReadOnly bool
	Type     kmsg.ConfigType
	Meaning  string
	// Synonyms is the value at every level that has one, the winner first.
	Synonyms []Synonym
}

// Synonym is a setting's value at one level, under the name that it has there.
type Synonym struct {
	Name, Value string
	Source      kmsg.ConfigSource
}

// Describe lists, by name, the settings of a topic, of this broker, or those
// that have been set for every broker.
//
// In Kafka: ConfigHelper.describeConfigs. Lab 6.
func (b *Broker) Describe(image *metadata.Image, resource metadata.Resource) []Entry {
	if resource.Kind == metadata.TopicResource {
		return b.levels(image, resource.Name).describeTopic()
	}
	if resource.Kind == metadata.GroupResource {
		return b.describeGroup(image, resource.Name)
	}
	var entries []Entry
	if resource.Default { // what lies below this level differs from broker to broker
		shared := image.Configs[resource]
		for _, name := range slices.Sorted(maps.Keys(shared)) {
			entries = append(entries, newEntry(name, byName[name], []Synonym{{name, shared[name], kmsg.ConfigSourceDynamicDefaultBrokerConfig}}))
		}
		return entries
	}
	levels := b.levels(image, "")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entry := newEntry(name, byName[name], levels.brokerSynonyms(name))
		if isDynamicOnly(name) && entry.Source == kmsg.ConfigSourceDefaultConfig {
			continue
		}
		entry.ReadOnly = !changesWhileRunning(name)
		entries = append(entries, entry)
	}
	return entries
}

var emptyByDefault = []string{
	"controller.quorum.voters", "controller.quorum.bootstrap.servers", "authorizer.class.name", "ssl.cipher.suites",
}

// brokerSynonyms is synonyms, but for the settings that Kafka shows otherwise. The node's
// id is from the file under both of its names, and a few default to empty and not to null.
func (l levels) brokerSynonyms(name string) []Synonym {
	file, defaults := l[3], l[4]
	hasID := file.values["node.id"] != "" || file.values["broker.id"] != ""
	id := Synonym{name, defaults.values["node.id"], file.source}
	switch {
	case name == "node.id" && hasID:
		return []Synonym{id}
	case name == "broker.id" && hasID:
		return []Synonym{id, {name, "-1", defaults.source}}
	case slices.Contains(emptyByDefault, name):
		synonyms := l.synonyms(name)
		if defaults.values[name] == "" {
			synonyms = append(synonyms, Synonym{name, "", defaults.source})
		}
		return synonyms
	}
	return l.synonyms(name)
}

func (l levels) describeTopic() []Entry {
	own := l[0]
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(byTopicName)) {
		setting := byTopicName[name]
		synonyms := l.synonyms(setting.Name)
		if written, found := own.values[name]; found {
			synonyms = slices.Insert(synonyms, 0, Synonym{name, written, own.source})
		} else if name == internalSegmentBytes {
			continue
		}
		entry := newEntry(name, setting.Setting, synonyms)
		entry.Value = new(setting.tidy(string(l.inForce(setting))))
		entries = append(entries, entry)
	}
	return entries
}

func newEntry(name string, setting Setting, synonyms []Synonym) Entry {
	entry := Entry{Name: name, Source: kmsg.ConfigSourceDefaultConfig, Type: setting.Type, Meaning: setting.English, Synonyms: synonyms}
	for i := range synonyms {
		synonyms[i].Value = setting.tidy(synonyms[i].Value)
	}
	if len(synonyms) > 0 {
		entry.Value, entry.Source = &synonyms[0].Value, synonyms[0].Source
	}
	return entry
}

// synonyms walks the levels below the topic. Like Kafka, it mentions the hours
// and the minutes only behind a value in milliseconds.
func (l levels) synonyms(brokerName string) []Synonym {
	var synonyms []Synonym
	for _, name := range brokerNames(brokerName) {
		for _, level := range l[1:4] {
			if written, found := level.values[name]; found {
				synonyms = append(synonyms, Synonym{name, written, level.source})
			}
		}
		if fallback := defaultOf(name, l[4].values); fallback != "" {
			synonyms = append(synonyms, Synonym{name, fallback, l[4].source})
		}
		if synonyms == nil {
			break
		}
	}
	return synonyms
}
