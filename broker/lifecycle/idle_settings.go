package lifecycle

import (
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// nameIdleSettings names each setting once, however many topics have it.
func (m *Manager) nameIdleSettings(image *metadata.Image) {
	for resource, name := range config.IdleIn(image) {
		m.named.Log(name, events.Server.Warn("setting-idle",
			"{setting} is set on {resource}. It is stored, but it tunes something that this broker does not have, and does nothing",
			"setting", name, "resource", resource))
	}
}
