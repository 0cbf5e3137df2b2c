package inspect

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker"
	"glassbroker/broker/groups"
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
}

// Image rebuilds the node's image.
func (s State) Image() *metadata.Image { return metadata.Restore(s.Version, s.Metadata) }

// Group is a consumer group, as its coordinator has it.
type Group struct {
	ID       string   `json:"id"`
	State    string   `json:"state"`
	Assignor string   `json:"assignor"`
	Members  []Member `json:"members"`
	Commits  []Commit `json:"commits"`
	// Unreadable is set while a new coordinator waits for the commits to be replicated.
	Unreadable bool `json:"unreadable"`
}

// Member is one consumer.
type Member struct {
	ID         string                    `json:"id"`
	ClientID   string                    `json:"clientId"`
	Partitions []metadata.TopicPartition `json:"partitions"`
}

// Commit is where a group would resume a partition.
type Commit struct {
	metadata.TopicPartition
	Offset int64 `json:"offset"`
}

func describe(node *broker.Node) State {
	if node == nil {
		return State{}
	}
	handlers := node.Broker()
	state := State{Started: true, Broker: handlers != nil, Voter: node.IsVoter(), MinISR: map[string]int{}}
	state.ControllerListeners = node.Config().ControllerListeners
	for _, listener := range node.Listeners() {
		state.Listeners = append(state.Listeners, listener.Endpoint)
	}
	var image *metadata.Image
	if node.Controller() != nil {
		image = node.Controller().Image()
		state.Active = image != nil
	}
	if state.Broker {
		image = handlers.Image()
		state.Replicas, state.Groups = handlers.Replicas.Statuses(), describeGroups(handlers.Groups)
		for name := range image.Topics {
			state.MinISR[name] = node.Config().Topic(image, name).MinInSyncReplicas
		}
	}
	if image != nil {
		state.Version, state.Metadata = image.Version, metadata.WithoutSecrets(image.Records())
	}
	return state
}

// describeGroups has nothing while the coordinator is loading, as a client would not.
func describeGroups(coordinator *groups.Coordinator) (all []Group) {
	described, _ := coordinator.List()
	for _, g := range described {
		commits, err := coordinator.Committed(g.ID, nil)
		group := Group{ID: g.ID, State: string(g.State), Assignor: g.Protocol, Unreadable: err != nil}
		for _, m := range g.Members {
			member := Member{ID: m.ID, ClientID: m.ClientID}
			if g.ProtocolType == "consumer" {
				member.Partitions = assigned(m.Assignment)
			}
			group.Members = append(group.Members, member)
		}
		for _, tp := range commits.Partitions() {
			group.Commits = append(group.Commits, Commit{tp, commits[tp].Offset})
		}
		all = append(all, group)
	}
	return all
}

func assigned(encoded []byte) (partitions []metadata.TopicPartition) {
	var assignment kmsg.ConsumerMemberAssignment
	if assignment.ReadFrom(encoded) != nil {
		return nil // there is none during a rebalance
	}
	for _, topic := range assignment.Topics {
		for _, index := range topic.Partitions {
			partitions = append(partitions, metadata.TopicPartition{Topic: topic.Topic, Partition: index})
		}
	}
	slices.SortFunc(partitions, metadata.TopicPartition.Compare)
	return partitions
}
