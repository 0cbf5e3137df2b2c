package inspect

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"glassbroker/broker/metadata"
)

const (
	// A client chooses how long its names and lists are.
	longestName = 300
	mostParts   = 256
)

// Disconnected stands for an error code where the broker closed the connection instead.
const Disconnected = "DISCONNECTED"

// Exchange is a request and what came of it. It has names, offsets and error codes, and
// never a record, a setting's value or a credential. Each API uses the fields that it needs.
type Exchange struct {
	Sequence      int64          `json:"sequence,omitempty"`
	Began         time.Time      `json:"began"`
	Ended         time.Time      `json:"ended,omitzero"` // zero while it waits
	Client        netip.AddrPort `json:"client"`
	CorrelationID int32          `json:"correlationId"`
	ClientID      string         `json:"clientId"`
	API           string         `json:"api"`
	BetweenNodes  bool           `json:"betweenNodes,omitempty"`
	// Error names the code of the whole response. Each part may have its own.
	Error string `json:"error,omitempty"`

	Software    string   `json:"software,omitempty"`    // ApiVersions
	Topics      []string `json:"topics,omitempty"`      // asked about, or subscribed to
	Addresses   []string `json:"addresses,omitempty"`   // that the answer tells the client to dial
	Coordinator int32    `json:"coordinator,omitempty"` // FindCoordinator

	Group         string `json:"group,omitempty"`
	Member        string `json:"member,omitempty"`
	Generation    int32  `json:"generation,omitempty"` // or the member's epoch; -1 for a member that leaves
	Assignor      string `json:"assignor,omitempty"`
	Leader        bool   `json:"leader,omitempty"`   // of its group
	Assigned      bool   `json:"assigned,omitempty"` // Parts is the member's whole assignment
	TransactionID string `json:"transactionId,omitempty"`

	Producers []int64 `json:"producers,omitempty"`
	Acks      int16   `json:"acks,omitempty"`
	Commit    bool    `json:"commit,omitempty"` // EndTxn

	Parts []Part `json:"parts,omitempty"`
	// Cut is set if there were more parts than these.
	Cut bool `json:"cut,omitempty"`
}

// Part is what an exchange says of one partition. In Metadata it is a topic, with Partition -1.
type Part struct {
	metadata.TopicPartition
	// Offset is the one that was read, written, committed or found, or else -1.
	Offset int64 `json:"offset"`
	// Asked is the time in a ListOffsets, and the epoch in an OffsetForLeaderEpoch.
	Asked int64 `json:"asked,omitempty"`
	// Count is the records of a Produce, the bytes of a Fetch, and a topic's partitions.
	Count         int64  `json:"count,omitempty"`
	HighWatermark int64  `json:"highWatermark,omitempty"`
	Error         string `json:"error,omitempty"`
}

// Failed reports whether any of it was refused.
func (e *Exchange) Failed() bool {
	return e.Error != "" || slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Error != "" })
}

// Routine reports whether a healthy client repeats this all day.
func (e *Exchange) Routine() bool {
	switch e.API {
	case "Produce", "Fetch", "Heartbeat", "OffsetCommit", "TxnOffsetCommit", "AddPartitionsToTxn", "AddOffsetsToTxn", "EndTxn":
		return !e.Failed()
	case "ConsumerGroupHeartbeat":
		return !e.Failed() && !e.Assigned && e.Generation > 0
	}
	return false
}

// part returns the entry of a partition, which it adds if need be.
func (e *Exchange) part(topic string, partition int32) *Part {
	tp := metadata.TopicPartition{Topic: clip(topic), Partition: partition}
	i := slices.IndexFunc(e.Parts, func(p Part) bool { return p.TopicPartition == tp })
	switch {
	case i >= 0:
		return &e.Parts[i]
	case len(e.Parts) == mostParts:
		e.Cut = true
		return &Part{}
	}
	e.Parts = append(e.Parts, Part{TopicPartition: tp, Offset: -1})
	return &e.Parts[len(e.Parts)-1]
}

func (e *Exchange) addTopics(names ...string) {
	for _, name := range names[:min(len(names), mostParts-len(e.Topics))] {
		e.Topics = append(e.Topics, clip(name))
	}
}

func (e *Exchange) addProducer(id int64) {
	if id >= 0 && len(e.Producers) < 2 && !slices.Contains(e.Producers, id) {
		e.Producers = append(e.Producers, id)
	}
}

func (e *Exchange) setMember(group, member string, generation int32) {
	e.Group, e.Member, e.Generation = clip(group), clip(member), generation
}

// clip also copies, so that a name does not keep its whole request in memory.
func clip(name string) string {
	if len(name) <= longestName {
		return strings.Clone(name)
	}
	return strings.ToValidUTF8(name[:longestName], "") + "…"
}

// topicName is for the versions that give an id in place of a name.
func topicName(image *metadata.Image, name string, id metadata.UUID) string {
	if name != "" {
		return name
	}
	if topic := image.TopicByID(id); topic != nil {
		return topic.Name
	}
	return id.String()
}
