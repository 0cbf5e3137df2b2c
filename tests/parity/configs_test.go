//go:build parity

package parity

import (
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func resource(kind kmsg.ConfigResourceType, name string) with {
	return with{"ResourceType": kind, "ResourceName": name}
}

func topicResource(name string) with  { return resource(kmsg.ConfigResourceTypeTopic, name) }
func brokerResource(name string) with { return resource(kmsg.ConfigResourceTypeBroker, name) }
func loggerResource(name string) with { return resource(kmsg.ConfigResourceTypeBrokerLogger, name) }

var wrongResources = map[string]with{
	"an unknown topic":         topicResource(missing),
	"an illegal name":          topicResource(illegal),
	"no name":                  topicResource(""),
	"an unknown broker":        brokerResource("9"),
	"a broker that is no id":   brokerResource("one"),
	"another broker's loggers": loggerResource("2"),
	"nobody's loggers":         loggerResource(""),
	"an unknown type":          resource(3, "x"),
}

func describeConfigs(s *script) {
	only := func(names ...any) with { return with{"ConfigNames": list(names)} }
	topic := topicResource(s.topic("retention.ms=5000000", "cleanup.policy=compact,delete"))
	s.ask("a topic", with{"Resources": topic, "IncludeSynonyms": true, "IncludeDocumentation": true})
	s.ask("some names", with{"Resources": topic.and(only("retention.ms", "no.such.setting"))})
	s.ask("a topic twice", with{"Resources": list{topic.and(only("retention.ms")), topic.and(only("segment.ms"))}})
	s.ask("a broker", with{"Resources": brokerResource("1"), "IncludeSynonyms": true})
	s.ask("every broker", with{"Resources": brokerResource(""), "IncludeSynonyms": true})
	s.ask("another broker", with{"Resources": brokerResource("2")})
	s.ask("loggers", with{"Resources": loggerResource("1").and(only("root")), "IncludeSynonyms": true})
	s.ask("a group", with{"Resources": resource(kmsg.ConfigResourceTypeGroupConfig, "g"), "IncludeSynonyms": true})
	s.ask("client metrics", with{"Resources": resource(kmsg.ConfigResourceTypeClientMetrics, "m").and(only("no.such.setting"))})
	s.ask("nothing", with{})
	for name, wrong := range wrongResources {
		s.ask(name, with{"Resources": wrong})
	}
}

func listConfigResources(s *script) {
	s.ask("brokers and their loggers", with{"ResourceTypes": list{4, 8, 4}})
	s.ask("groups and client metrics", with{"ResourceTypes": list{16, 32}})
	s.ask("an unknown type", with{"ResourceTypes": list{2, 3}})
	all := harness.Ask(s.Conn, s.version, &kmsg.ListConfigResourcesRequest{})
	all.ConfigResources = slices.DeleteFunc(all.ConfigResources, func(r kmsg.ListConfigResourcesResponseConfigResource) bool {
		return r.Type == int8(kmsg.ConfigResourceTypeTopic) && !isFixture(r.Name)
	})
	s.note("everything", all)
}

func setting(name string, value any) with { return with{"Name": name, "Value": value} }

// noteSettings adds a topic's own settings to what is compared.
func (s *script) noteSettings(name string, topic with) {
	s.settle()
	request := &kmsg.DescribeConfigsRequest{}
	fill(reflect.ValueOf(request).Elem(), with{"Resources": topic})
	all := harness.Ask(s.Conn, 4, request).Resources[0].Configs
	s.note(name, slices.DeleteFunc(all, func(c kmsg.DescribeConfigsResponseResourceConfig) bool {
		return c.Source != kmsg.ConfigSourceDynamicTopicConfig && c.Source != kmsg.ConfigSourceGroupConfig
	}))
}

// alterEither has the cases that the two APIs for changing settings share.
func alterEither(s *script) (topic with) {
	topic = topicResource(s.topic("segment.ms=5000000"))
	change := func(resource with, settings ...any) with {
		return with{"Resources": resource.and(with{"Configs": list(settings)})}
	}
	good, validated := setting("retention.ms", "7000000"), with{"ValidateOnly": true}
	s.ask("an unknown setting", change(topic, setting("no.such.setting", "1")))
	s.ask("a bad value", change(topic, setting("retention.ms", "soon")))
	s.ask("a value out of range", change(topic, setting("min.insync.replicas", "0")))
	s.ask("a null value", change(topic, setting("retention.ms", nil)))
	s.ask("a setting twice", change(topic, good, good))
	if s.key == kmsg.IncrementalAlterConfigs { // to such an AlterConfigs, Kafka never responds
		s.ask("a topic twice", with{"Resources": list{topic.and(with{"Configs": good}), topic.and(with{"Configs": good})}})
	}
	s.ask("only validated", change(topic, setting("retention.bytes", "1")).and(validated))
	s.ask("nothing", with{})
	for name, wrong := range wrongResources {
		s.ask(name, change(wrong, good))
	}
	minISR := setting("min.insync.replicas", "1")
	s.ask("every broker", change(brokerResource(""), setting("log.retention.bytes", "-1"), minISR).and(validated))
	s.ask("a broker", change(brokerResource("1"), setting("log.retention.bytes", "-1")).and(validated))
	s.ask("another broker", change(brokerResource("2"), setting("log.retention.bytes", "-1")).and(validated))
	s.ask("a broker's minimum ISR", change(brokerResource("1"), minISR).and(validated))
	s.ask("a broker's bad value", change(brokerResource("1"), setting("log.retention.bytes", "many")).and(validated))
	s.ask("a broker's fixed setting", change(brokerResource("1"), setting("node.id", "5")).and(validated))
	s.ask("a broker's unknown setting", change(brokerResource("1"), setting("no.such.setting", "1")).and(validated))
	s.ask("a broker's threads", change(brokerResource("1"), setting("num.io.threads", "9")).and(validated))
	s.ask("a log level", change(loggerResource("1"), setting("root", "INFO")).and(validated))
	s.ask("a group", change(resource(kmsg.ConfigResourceTypeGroupConfig, "g"), setting("consumer.session.timeout.ms", "50000")).and(validated))
	group := resource(kmsg.ConfigResourceTypeGroupConfig, s.fresh())
	s.ask("a group's short session", change(group, setting("consumer.session.timeout.ms", "10")))
	s.ask("a group's unknown setting", change(group, setting("no.such.setting", "1")))
	s.ask("a group's bad value", change(group, setting("consumer.session.timeout.ms", "soon")))
	s.ask("every group", change(resource(kmsg.ConfigResourceTypeGroupConfig, ""), setting("consumer.session.timeout.ms", "50000")))
	s.ask("a group's interval", change(group, setting("consumer.heartbeat.interval.ms", "6000")))
	s.noteSettings("what the group has", group.and(with{"ConfigNames": "consumer.heartbeat.interval.ms"}))
	s.ask("good", change(topic, good))
	s.noteSettings("what it set", topic)
	return topic
}

func alterConfigs(s *script) {
	topic := alterEither(s)
	s.ask("no settings", with{"Resources": topic})
	s.noteSettings("what is left", topic)
}

func incrementalAlterConfigs(s *script) {
	topic := alterEither(s)
	change := func(op kmsg.IncrementalAlterConfigOp, name string, value any) with {
		return with{"Resources": topic.and(with{"Configs": setting(name, value).and(with{"Op": op})})}
	}
	s.ask("append", change(kmsg.IncrementalAlterConfigOpAppend, "cleanup.policy", "compact"))
	s.noteSettings("what it appended", topic)
	s.ask("append to a number", change(kmsg.IncrementalAlterConfigOpAppend, "retention.ms", "1"))
	s.ask("subtract", change(kmsg.IncrementalAlterConfigOpSubtract, "cleanup.policy", "delete"))
	s.ask("delete", change(kmsg.IncrementalAlterConfigOpDelete, "segment.ms", nil))
	s.ask("delete an unknown setting", change(kmsg.IncrementalAlterConfigOpDelete, "no.such.setting", nil))
	s.ask("an unknown operation", change(9, "retention.ms", "1"))
	s.ask("no settings", with{"Resources": topic})
	s.noteSettings("what is left", topic)
}

func entity(kind string, name any) with { return with{"Type": kind, "Name": name} }

func quota(key string, value float64) with { return with{"Key": key, "Value": value} }

// setQuota gives a client id, or with nil the default, a quota that is never reached.
func (s *script) setQuota(name any, remove bool) {
	request := &kmsg.AlterClientQuotasRequest{}
	op := quota("producer_byte_rate", 1e9).and(with{"Remove": remove})
	fill(reflect.ValueOf(request).Elem(), with{"Entries": with{"Entity": entity("client-id", name), "Ops": op}})
	harness.OK(s.T, harness.Ask(s.Conn, 1, request).Entries[0].ErrorCode)
	s.settle()
}

func describeClientQuotas(s *script) {
	for _, name := range []any{"limited", nil} {
		s.setQuota(name, false)
		defer s.setQuota(name, true)
	}
	part := func(kind string, match kmsg.QuotasMatchType, name any) with {
		return with{"EntityType": kind, "MatchType": match, "Match": name}
	}
	anyClient := part("client-id", kmsg.QuotasMatchTypeAny, nil)
	for name, components := range map[string]any{
		"by name":             part("client-id", kmsg.QuotasMatchTypeExact, "limited"),
		"an unknown name":     part("client-id", kmsg.QuotasMatchTypeExact, "nobody"),
		"the default":         part("client-id", kmsg.QuotasMatchTypeDefault, nil),
		"any client":          anyClient,
		"everything":          list{},
		"users":               part("user", kmsg.QuotasMatchTypeAny, nil),
		"addresses":           part("ip", kmsg.QuotasMatchTypeAny, nil),
		"clients and address": list{anyClient, part("ip", kmsg.QuotasMatchTypeAny, nil)},
		"a type twice":        list{anyClient, anyClient},
		"an unknown type":     part("planet", kmsg.QuotasMatchTypeAny, nil),
		"no type":             part("", kmsg.QuotasMatchTypeAny, nil),
		"an unknown match":    part("client-id", 9, nil),
		"exact, with no name": part("client-id", kmsg.QuotasMatchTypeExact, nil),
		"any, with a name":    part("client-id", kmsg.QuotasMatchTypeAny, "limited"),
	} {
		s.ask(name, with{"Components": components})
		s.ask(name+", strictly", with{"Components": components, "Strict": true})
	}
}

func alterClientQuotas(s *script) {
	client, rate := entity("client-id", "limited"), quota("producer_byte_rate", 1e9)
	entry := func(entity, ops any) with { return with{"Entity": entity, "Ops": ops} }
	for name, entries := range map[string]any{
		"the default":      entry(entity("client-id", nil), rate),
		"an empty name":    entry(entity("client-id", ""), rate),
		"a user":           entry(entity("user", "alice"), rate),
		"an address":       entry(entity("ip", "127.0.0.1"), quota("connection_creation_rate", 1000)),
		"an unknown type":  entry(entity("planet", "mars"), rate),
		"no entity":        entry(list{}, rate),
		"a type twice":     entry(list{client, client}, rate),
		"an entity twice":  list{entry(client, rate), entry(client, rate)},
		"an unknown quota": entry(client, quota("no_such_rate", 1)),
		"a quota twice":    entry(client, list{rate, rate}),
		"zero":             entry(client, quota("producer_byte_rate", 0)),
		"a fraction":       entry(client, quota("consumer_byte_rate", 1.5)),
		"request time":     entry(client, quota("request_percentage", 50)),
		"mutations":        entry(client, quota("controller_mutation_rate", 50)),
		"no quotas":        entry(client, list{}),
		"nothing":          list{},
	} {
		s.ask(name, with{"Entries": entries, "ValidateOnly": true})
	}
	s.ask("good", with{"Entries": entry(client, rate)})
	s.ask("removed", with{"Entries": entry(client, rate.and(with{"Remove": true}))})
}
