package metadata

import (
	"fmt"
	"net"
	"slices"
	"strconv"
)

// FormatVersion is written wherever records are stored. Their JSON names are
// that format, so a change to one needs a new version and a migration.
//
// Format 2 added the eligible leader replicas, and what recovery needs to know.
// Format 1 reads as format 2 with those fields empty, and the controller fills
// them in when it takes over.
const FormatVersion = 2

// CheckFormat refuses metadata that a later version wrote.
func CheckFormat(format int) error {
	if format < 1 || format > FormatVersion {
		return fmt.Errorf("the metadata has format %d, and this version of Glassbroker reads only formats 1 to %d", format, FormatVersion)
	}
	return nil
}

// Record is one fact about the cluster. Exactly one field is set, and it
// replaces whatever was known about the same thing.
type Record struct {
	ClusterID      string           `json:"clusterId,omitempty"`
	Broker         *Broker          `json:"broker,omitempty"`
	Topic          *TopicRecord     `json:"topic,omitempty"`
	RemoveTopic    *TopicRecord     `json:"removeTopic,omitempty"`
	Partition      *PartitionRecord `json:"partition,omitempty"`
	Config         *ConfigRecord    `json:"config,omitempty"`
	NextProducerID int64            `json:"nextProducerId,omitempty"`
}

// Broker is a broker's registration. It outlives the process: a broker that
// has died is still registered, and fenced.
type Broker struct {
	ID int32 `json:"id"`
	// Epoch grows with every registration, so that a late message from an
	// earlier life of this broker can be recognised.
	Epoch int64 `json:"epoch"`
	// Incarnation is new for each process, and Directory for each blank disk.
	Incarnation UUID       `json:"incarnation"`
	Directory   UUID       `json:"directory"`
	Rack        string     `json:"rack,omitempty"`
	Endpoints   []Endpoint `json:"endpoints"`
	// OpenFiles is the process's ulimit -n, which bounds its replicas; 0 if unknown.
	OpenFiles int32 `json:"openFiles,omitempty"`
	// MinISR is the min.insync.replicas in the broker's own file.
	MinISR int `json:"minIsr,omitempty"`
	// A fenced broker leads nothing, and clients are not told about it.
	Fenced bool `json:"fenced"`
	// A broker that has said goodbye stays fenced, whatever heartbeats of its
	// are still on their way.
	ShuttingDown bool `json:"shuttingDown,omitempty"`
}

// Endpoint is the address that a broker advertises for one listener.
type Endpoint struct {
	Listener string `json:"listener"`
	Host     string `json:"host"`
	Port     int32  `json:"port"`
}

// Address is the endpoint as host:port.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(int(e.Port))) }

// Endpoint returns what the broker advertises for the named listener.
func (b Broker) Endpoint(listener string) (Endpoint, bool) {
	i := slices.IndexFunc(b.Endpoints, func(e Endpoint) bool { return e.Listener == listener })
	if i < 0 {
		return Endpoint{}, false
	}
	return b.Endpoints[i], true
}

// TopicRecord creates a topic with no partitions yet, or removes one along
// with its partitions and its configuration.
type TopicRecord struct {
	Name string `json:"name"`
	ID   UUID   `json:"id"`
}

// PartitionRecord replaces a partition's state, or adds the topic's next one.
type PartitionRecord struct {
	Topic string    `json:"topic"`
	Index int32     `json:"index"`
	State Partition `json:"state"`
}

// NoLeader is the leader of a partition that is offline.
const NoLeader int32 = -1

// Partition says who keeps a partition and who may be trusted with it.
type Partition struct {
	// Replicas is the assignment. The first is the preferred leader.
	Replicas []int32 `json:"replicas"`
	// ISR holds the in-sync replicas: each has every committed record.
	ISR []int32 `json:"isr"`
	// ELR holds the eligible leader replicas. They have left the ISR, but nothing
	// has been committed since, so they too have every committed record (KIP-966).
	ELR []int32 `json:"elr,omitempty"`
	// LastKnownELR is the last leader, for as long as there is none.
	LastKnownELR []int32 `json:"lastKnownElr,omitempty"`
	Leader       int32   `json:"leader"`
	// LeaderEpoch grows when the leader changes, and is stamped on each batch.
	LeaderEpoch int32 `json:"leaderEpoch"`
	// PartitionEpoch grows with any change, so a stale proposal can be refused.
	PartitionEpoch int32 `json:"partitionEpoch"`
	// During a reassignment, Replicas is the target followed by Removing.
	Adding   []int32 `json:"adding,omitempty"`
	Removing []int32 `json:"removing,omitempty"`

	// These two are only for electing a leader when the ISR and the ELR are empty.
	// LastJoin is the partition epoch in which the ISR last gained a member.
	// LastDirectories has each replica's data folder when the last leader was lost.
	LastJoin        int32          `json:"lastJoin,omitempty"`
	LastDirectories map[int32]UUID `json:"lastDirectories,omitempty"`
}

// Target is the replicas that will be left when a reassignment is complete.
func (p Partition) Target() []int32 { return p.Replicas[:len(p.Replicas)-len(p.Removing)] }

// ReassignmentCaughtUp reports whether a reassignment has all of its target in sync.
func (p Partition) ReassignmentCaughtUp() bool {
	behind := func(id int32) bool { return !slices.Contains(p.ISR, id) }
	return p.Reassigning() && !slices.ContainsFunc(p.Target(), behind)
}

// MinISR is the smallest ISR that may commit a record. The setting is capped, or
// a topic with fewer replicas than it asks for could never be written.
func (p Partition) MinISR(setting int) int { return min(setting, len(p.Replicas)) }

// Reassigning reports whether the partition is on its way to other brokers.
func (p Partition) Reassigning() bool { return len(p.Adding)+len(p.Removing) > 0 }

// ResourceKind is what a configuration belongs to.
type ResourceKind string

// The kinds. A client's settings are its quotas.
const (
	TopicResource  ResourceKind = "topic"
	BrokerResource ResourceKind = "broker"
	ClientResource ResourceKind = "client"
)

// Resource is something that can be configured while the cluster runs.
type Resource struct {
	Kind ResourceKind `json:"kind"`
	Name string       `json:"name"`
	// Default stands for every broker or every client, and has no name.
	Default bool `json:"default,omitempty"`
}

// String names the resource for a person.
func (r Resource) String() string {
	if r.Default {
		return "every " + string(r.Kind)
	}
	return string(r.Kind) + " " + r.Name
}

// ConfigRecord replaces all of a resource's settings.
type ConfigRecord struct {
	Resource Resource          `json:"resource"`
	Settings map[string]string `json:"settings"`
}
