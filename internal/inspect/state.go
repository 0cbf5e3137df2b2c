package inspect

import (
	"time"

	"glassbroker/broker"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// State is one node's own account of itself and of the cluster.
type State struct {
	Started bool `json:"started"` // until then, nothing else is set
	Broker  bool `json:"broker"`
	Voter   bool `json:"voter"`
	Active  bool `json:"active"` // it takes itself for the active controller

	Listeners           []metadata.Endpoint `json:"listeners"` // as they are bound
	ControllerListeners []string            `json:"controllerListeners"`

	// The node's image. A standby controller that is no broker has none to show.
	Version  int64             `json:"version"`
	Metadata []metadata.Record `json:"metadata"`

	MinISR   map[string]int       `json:"minIsr"` // by topic
	Replicas []replication.Status `json:"replicas"`
	Groups   []Group              `json:"groups"` // those that it coordinates

	Laggards    []replication.Laggard `json:"laggards"`    // in the partitions that it leads
	SessionEnds map[int32]time.Time   `json:"sessionEnds"` // by broker, if it is the active controller

	SessionTimeout    time.Duration `json:"sessionTimeout"`
	HeartbeatInterval time.Duration `json:"heartbeatInterval"`
}

// Image rebuilds the node's image.
func (s State) Image() *metadata.Image { return metadata.Restore(s.Version, s.Metadata) }

func describe(node *broker.Node) State {
	if node == nil {
		return State{}
	}
	handlers := node.Broker()
	state := State{Started: true, Broker: handlers != nil, Voter: node.IsVoter(), MinISR: map[string]int{}}
	state.ControllerListeners = node.Config().ControllerListeners
	state.SessionTimeout, state.HeartbeatInterval = node.Config().BrokerSessionTimeout, node.Config().BrokerHeartbeatInterval
	for _, listener := range node.Listeners() {
		state.Listeners = append(state.Listeners, listener.Endpoint)
	}
	var image *metadata.Image
	if node.Controller() != nil {
		image = node.Controller().Image()
		state.Active, state.SessionEnds = image != nil, node.Controller().SessionEnds()
	}
	if state.Broker {
		image = handlers.Image()
		state.Replicas, state.Groups = handlers.Replicas.Statuses(), describeGroups(handlers.Groups, image)
		state.Laggards = handlers.Replicas.Laggards()
		for name := range image.Topics {
			state.MinISR[name] = node.Config().Topic(image, name).MinInSyncReplicas
		}
	}
	if image != nil {
		state.Version, state.Metadata = image.Version, metadata.WithoutSecrets(image.Records())
	}
	return state
}
