package consumer

import "glassbroker/broker/offsets"

// The kinds of record that this protocol writes to __consumer_offsets. A classic group is one
// record, which every rebalance writes whole. Here a change writes only what it has changed.
//
//	key                      value
//	3  | group               the group epoch
//	5  | group | member      its profile
//	6  | group               the assignment epoch
//	7  | group | member      its target
//	8  | group | member      its epoch, and what it has and must give up
//	16 | group | expression  the topics that it matches
const (
	GroupKind       offsets.Kind = 3
	MemberKind      offsets.Kind = 5
	TargetEpochKind offsets.Kind = 6
	TargetKind      offsets.Kind = 7
	CurrentKind     offsets.Kind = 8
	RegexKind       offsets.Kind = 16
)

// Key is the key of such a record.
type Key struct {
	Kind  offsets.Kind
	Group string
	Name  string // a member id or a regular expression, if the kind has one
}

// Value is a record's value. The names in JSON are the ones that Kafka's tools print.
type Value interface {
	// fields lists the fields in their order, to be read or written.
	fields(c *codec)
}

// newValue returns nil for a kind that is not of this protocol.
func newValue(kind offsets.Kind) Value {
	switch kind {
	case GroupKind:
		return &groupValue{}
	case MemberKind:
		return &memberValue{}
	case TargetEpochKind:
		return &targetEpochValue{}
	case TargetKind:
		return &targetValue{}
	case CurrentKind:
		return &currentValue{}
	case RegexKind:
		return &regexValue{}
	}
	return nil
}

type groupValue struct {
	Epoch        int32 `json:"epoch"`
	MetadataHash int64 `json:"metadataHash,omitempty"`
}

func (v *groupValue) fields(c *codec) {
	c.int32(&v.Epoch)
	c.tag(v.MetadataHash != 0, func(c *codec) { c.int64(&v.MetadataHash) })
}

type memberValue struct {
	InstanceID       *string       `json:"instanceId"`
	RackID           *string       `json:"rackId"`
	ClientID         string        `json:"clientId"`
	ClientHost       string        `json:"clientHost"`
	Topics           []string      `json:"subscribedTopicNames"`
	Regex            *string       `json:"subscribedTopicRegex"`
	RebalanceTimeout int32         `json:"rebalanceTimeoutMs"`
	Assignor         *string       `json:"serverAssignor"`
	Classic          *classicValue `json:"classicMemberMetadata"`
}

func (v *memberValue) fields(c *codec) {
	c.nullableText(&v.InstanceID)
	c.nullableText(&v.RackID)
	c.text(&v.ClientID)
	c.text(&v.ClientHost)
	array(c, &v.Topics, c.text)
	c.nullableText(&v.Regex)
	c.int32(&v.RebalanceTimeout)
	c.nullableText(&v.Assignor)
	c.tag(true, func(c *codec) { nullable(c, &v.Classic, func(classic *classicValue) { classic.fields(c) }) })
}

type classicValue struct {
	SessionTimeout int32             `json:"sessionTimeoutMs"`
	Protocols      []ClassicProtocol `json:"supportedProtocols"`
}

func (v *classicValue) fields(c *codec) {
	c.int32(&v.SessionTimeout)
	array(c, &v.Protocols, func(p *ClassicProtocol) {
		c.text(&p.Name)
		c.bytes(&p.Metadata)
		c.noTag()
	})
	c.noTag()
}

type targetEpochValue struct {
	Epoch     int32 `json:"assignmentEpoch"`
	Timestamp int64 `json:"assignmentTimestamp,omitempty"`
}

func (v *targetEpochValue) fields(c *codec) {
	c.int32(&v.Epoch)
	c.tag(v.Timestamp != 0, func(c *codec) { c.int64(&v.Timestamp) })
}

type targetValue struct {
	Topics []TopicPartitions `json:"topicPartitions"`
}

func (v *targetValue) fields(c *codec) {
	array(c, &v.Topics, func(t *TopicPartitions) {
		t.fields(c)
		c.noTag()
	})
	c.noTag()
}

func (t *TopicPartitions) fields(c *codec) {
	c.uuid(&t.TopicID)
	array(c, &t.Partitions, c.int32)
}

type currentValue struct {
	Epoch         int32        `json:"memberEpoch"`
	PreviousEpoch int32        `json:"previousMemberEpoch"`
	State         int8         `json:"state"`
	Assigned      []ownedValue `json:"assignedPartitions"`
	Revoking      []ownedValue `json:"partitionsPendingRevocation"`
}

func (v *currentValue) fields(c *codec) {
	c.int32(&v.Epoch)
	c.int32(&v.PreviousEpoch)
	c.int8(&v.State)
	array(c, &v.Assigned, func(o *ownedValue) { o.fields(c) })
	array(c, &v.Revoking, func(o *ownedValue) { o.fields(c) })
	c.noTag()
}

type ownedValue struct {
	TopicPartitions
	Since []int32 `json:"assignmentEpochs,omitempty"` // one for each partition
}

func (v *ownedValue) fields(c *codec) {
	v.TopicPartitions.fields(c)
	c.tag(len(v.Since) > 0, func(c *codec) { array(c, &v.Since, c.int32) })
}

type regexValue struct {
	Topics    []string `json:"topics"`
	Version   int64    `json:"version"`
	Timestamp int64    `json:"timestamp"`
}

func (v *regexValue) fields(c *codec) {
	array(c, &v.Topics, c.text)
	c.int64(&v.Version)
	c.int64(&v.Timestamp)
	c.noTag()
}
