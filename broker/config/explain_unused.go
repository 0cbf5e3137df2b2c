package config

import (
	"slices"
	"strings"

	"glassbroker/broker/events"
)

// explainUnused says why a name that is not in the table does nothing. Kafka
// ignores it in silence. The value is never shown, since it may be a password.
func (l *loader) explainUnused(property Property) {
	name := shownName(property)
	where := property.Where
	warn := func(event events.Event) { l.warnings = append(l.warnings, event) }
	switch {
	case weakensSecurity(property):
		l.refuseUnused(property) // or the broker would be less safe than its owner thinks
	case slices.Contains(unusedNames, name) || unusedFamilies().MatchString(name):
		warn(events.Server.Warn("setting-unused", "{where}: Kafka has {setting}, but this broker does not act on it",
			"where", where, "setting", name))
	case strings.HasPrefix(name, "confluent."):
		warn(events.Server.Warn("setting-of-confluent", "{where}: {setting} belongs to Confluent's products, not to Apache Kafka, and does nothing",
			"where", where, "setting", name))
	case meant(name) != "":
		warn(events.Server.Warn("setting-misnamed", "{where}: {setting} is not a broker setting and does nothing. Did you mean {meant}?",
			"where", where, "setting", name, "meant", meant(name)))
	default:
		warn(events.Server.Warn("setting-unknown", "{where}: {setting} is not a broker setting and does nothing",
			"where", where, "setting", name))
	}
}
