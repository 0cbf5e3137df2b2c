package metadata

import "slices"

// OffsetsTopic is where consumer groups' commits are kept.
const OffsetsTopic = "__consumer_offsets"

// Image is all that is known about the cluster at one moment.
//
// It is never modified, nor is anything reachable from it: Apply makes a new
// one. A handler can therefore answer a whole request from one image with no
// lock, and never sees half of a change. The zero value is an empty cluster.
type Image struct {
	// Version grows by one with each change, and never goes back.
	Version        int64
	ClusterID      string
	Brokers        map[int32]Broker
	Topics         map[string]*Topic
	Configs        map[Resource]map[string]string
	NextProducerID int64
	Access         Access // ACLs and passwords, for lab 20
	// FromSnapshot says that a broker was sent this image whole, and so did not see
	// how it came about. It is false again after the next change.
	FromSnapshot bool
	// Unregistered has the ids that an operator has taken out of Brokers.
	Unregistered map[int32]bool

	topicNames map[UUID]string
}

// Topic is a name, an id and the partitions by number.
type Topic struct {
	Name       string
	ID         UUID
	Partitions []Partition
}

// Alive reports whether a broker is registered and not fenced. Only such a
// broker may become a leader or join an ISR.
func (image *Image) Alive(id int32) bool {
	broker, registered := image.Brokers[id]
	return registered && !broker.Fenced
}

// Broker is a broker's registration. It outlives the process: a broker that
// has died is still registered, and fenced. The text in backquotes is like an
// annotation in Java: it names the field in JSON.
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
	// IgnoresCase is set if its disk takes Orders-0 and orders-0 for one folder.
	IgnoresCase bool `json:"ignoresCase,omitempty"`
	// MinISR is the min.insync.replicas in the broker's own file.
	MinISR int `json:"minIsr,omitempty"`
	// A fenced broker leads nothing, and clients are not told about it.
	Fenced bool `json:"fenced"`
	// A broker that is in a controlled shutdown stays fenced, whatever heartbeats of its
	// are still on their way.
	ShuttingDown bool `json:"shuttingDown,omitempty"`
	// Unregistered is set only in the record that removes a broker.
	Unregistered bool `json:"unregistered,omitempty"`
}

// Endpoint is the address that a broker advertises for one listener.
type Endpoint struct {
	Listener string `json:"listener"`
	Host     string `json:"host"`
	Port     int32  `json:"port"`
}

// Endpoint returns what the broker advertises for the named listener.
func (b Broker) Endpoint(listener string) (Endpoint, bool) {
	i := slices.IndexFunc(b.Endpoints, func(e Endpoint) bool { return e.Listener == listener })
	if i < 0 {
		return Endpoint{}, false
	}
	return b.Endpoints[i], true
}

// NoLeader is the leader of a partition that is offline.
const NoLeader int32 = -1

// Partition says who keeps a partition and who may be trusted with it.
type Partition struct {
	// Replicas is the assignment. The first is the preferred leader.
	Replicas []int32 `json:"replicas"`
	// ISR holds the in-sync replicas, the leader among them. A record is committed
	// once all of them have it, so each has every committed record.
	ISR []int32 `json:"isr"`
	// ELR holds the eligible leader replicas. They have left the ISR, but nothing
	// has been committed since, so they too have every committed record (KIP-966).
	ELR []int32 `json:"elr,omitempty"`
	// LastKnownELR holds the last leader, for as long as there is none. Kafka's tools
	// show it under this name. Nothing here is decided by it.
	LastKnownELR []int32 `json:"lastKnownElr,omitempty"`
	Leader       int32   `json:"leader"`
	// LeaderEpoch grows when the leader changes or a reassignment takes a replica
	// away. It is stamped on each batch.
	LeaderEpoch int32 `json:"leaderEpoch"`
	// PartitionEpoch grows with any change, so a request that was based on
	// an older state can be refused.
	PartitionEpoch int32 `json:"partitionEpoch"`
	// During a reassignment, Replicas is the target followed by Removing.
	Adding   []int32 `json:"adding,omitempty"`
	Removing []int32 `json:"removing,omitempty"`

	// These two are only for the controller's nothingCanBeLost, when the ISR and the
	// ELR are both empty.
	// LastJoin is the partition epoch in which the ISR last gained a member.
	// LastDirectories has each replica's data folder when the last leader was lost.
	LastJoin        int32          `json:"lastJoin,omitempty"`
	LastDirectories map[int32]UUID `json:"lastDirectories,omitempty"`
}

// MinISR is the smallest ISR that may commit a record. The setting is capped, or
// a topic with fewer replicas than it asks for could never be written.
func (p Partition) MinISR(setting int) int { return min(setting, len(p.Replicas)) }
