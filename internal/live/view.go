package live

import (
	"slices"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// View is the cluster as the page draws it. page/types.js has the same shapes.
type View struct {
	Nodes   []Node   `json:"nodes,omitempty"`
	Topics  []Topic  `json:"topics,omitempty"`
	Groups  []Group  `json:"groups,omitempty"`
	Clients []Client `json:"clients,omitempty"`
	Waits   []Wait   `json:"waits,omitempty"`

	PartitionPaging Paging `json:"partitionPaging"`
	GroupPaging     Paging `json:"groupPaging"`
	ClientPaging    Paging `json:"clientPaging"`

	// Transactions says that a client has used them. Until then the page does not speak of them.
	Transactions bool `json:"transactions"`
}

// Node is one process's card.
type Node struct {
	ID       int32  `json:"id"`
	PID      int    `json:"pid"`
	Status   Status `json:"status"`
	SilentMS int64  `json:"silentMs"`
	Broker   bool   `json:"broker"`
	Voter    bool   `json:"voter"`
	Active   bool   `json:"active"`
	// The rest is the controller's word on it, which may lag behind the truth.
	Fenced  bool   `json:"fenced"`
	Rack    string `json:"rack"`
	Address string `json:"address"`
	Leads   int    `json:"leads"`
}

// snapshot is every node's last answer at one moment.
type snapshot struct {
	now   time.Time
	nodes []watched
	// image is the newest among the nodes that answer, or else among the rest.
	image    *metadata.Image
	current  bool // the image is that of a node that answers
	replicas map[replicaKey]replication.Status

	roster  roster
	history history
}

// replicaKey has the topic's id, so that a deleted topic's figures are not
// shown under a new one of the same name.
type replicaKey struct {
	broker    int32
	topic     metadata.UUID
	partition int32
}

func newSnapshot(now time.Time, nodes []watched) snapshot {
	s := snapshot{now: now, nodes: nodes, image: &metadata.Image{}, replicas: map[replicaKey]replication.Status{}}
	s.current = slices.ContainsFunc(nodes, func(n watched) bool { return n.status(now) == Up && n.image.Version > 0 })
	for _, n := range nodes {
		if (n.status(now) == Up || !s.current) && n.image.Version > s.image.Version {
			s.image = n.image
		}
		for _, replica := range n.state.Replicas {
			if topic := n.image.Topics[replica.Topic]; topic != nil {
				s.replicas[replicaKey{n.id, topic.ID, replica.Partition}] = replica
			}
		}
	}
	return s
}

// answering returns a node if it is up.
func (s snapshot) answering(id int32) (watched, bool) {
	for _, n := range s.nodes {
		if n.id == id && n.status(s.now) == Up {
			return n, true
		}
	}
	return watched{}, false
}

func (s snapshot) view(focus Focus) View {
	view := View{Transactions: s.image.Topics[s.image.TransactionsTopic()] != nil}
	leads := map[int32]int{}
	for tp, partition := range s.image.Partitions() {
		if !s.image.IsInternal(tp.Topic) {
			leads[partition.Leader]++
		}
	}
	controller, controlled := s.controller()
	for _, n := range s.nodes {
		registration, registered := s.image.Brokers[n.id]
		node := Node{
			ID: n.id, PID: int(n.process), Status: n.status(s.now), Broker: n.state.Broker || registered, Voter: n.state.Voter,
			Fenced: registration.Fenced, Rack: registration.Rack, Leads: leads[n.id],
		}
		node.Active = controlled && controller.id == n.id
		if node.Status == Silent {
			node.SilentMS = s.now.Sub(n.unanswered).Milliseconds()
		}
		if len(registration.Endpoints) > 0 {
			node.Address = registration.Endpoints[0].Address()
		}
		view.Nodes = append(view.Nodes, node)
	}
	s.addTopics(&view, focus)
	s.addGroups(&view, focus)
	s.addClients(&view, focus)
	view.Waits = s.waits()
	return view
}

// addClients puts the newest first.
func (s snapshot) addClients(view *View, focus Focus) {
	var all []listed[Client]
	for _, client := range slices.Backward(s.roster.clients) {
		all = append(all, listed[Client]{client, client.Name + "\n" + client.Group, rank(client.Connected, client.Produces || client.Consumes)})
	}
	view.Clients, view.ClientPaging = choose(focus, all, focus.Clients, mostClients)
}
