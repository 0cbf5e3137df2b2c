package admin

import (
	"glassbroker/broker/config"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// Handlers is what the admin requests can reach on a broker.
type Handlers struct {
	Config   *config.Broker
	LogDir   string // the whole path
	Image    func() *metadata.Image
	Replicas *replication.Manager
	Groups   *groups.Coordinator
}
