// Package offsetsjson prints the records of __consumer_offsets and __transaction_state as
// the JSON that Kafka's tools print, for the console consumer's formatters and for dump-log.
package offsetsjson

import (
	"encoding/json"
	"strings"

	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// Record holds the two "data" objects. Each tool wraps them in its own way.
type Record struct {
	Kind    offsets.Kind
	Key     string // empty for a kind that this broker does not write
	Version int16
	Value   string // empty for a tombstone
}

// A Decoder turns a record's key and value into JSON.
type Decoder func(key, value []byte) (Record, error)

// Decode is the Decoder for __consumer_offsets.
func Decode(key, value []byte) (Record, error) {
	decoded, err := offsets.Decode(key, value)
	if consumer.Writes(decoded.Kind) {
		return decodeConsumerRecord(key, value)
	}
	record := Record{Kind: decoded.Kind}
	switch decoded.Kind {
	case offsets.CommitKind:
		record.Key = encode(commitKey{decoded.Group, decoded.Partition.Topic, decoded.Partition.Partition})
	case offsets.MembershipKind:
		record.Key = encode(map[string]string{"group": decoded.Group})
	}
	switch {
	case decoded.Commit != nil:
		record.Version, record.Value = decoded.Commit.Version, encode(newCommit(decoded.Commit))
	case decoded.Membership != nil:
		record.Version, record.Value = decoded.Membership.Version, encode(newMembership(decoded.Membership))
	}
	return record, err
}

type commitKey struct {
	Group     string `json:"group"`
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

type commit struct {
	Offset          int64         `json:"offset"`
	LeaderEpoch     *int32        `json:"leaderEpoch,omitempty"`
	Metadata        string        `json:"metadata"`
	CommitTimestamp int64         `json:"commitTimestamp"`
	ExpireTimestamp *int64        `json:"expireTimestamp,omitempty"`
	TopicID         metadata.UUID `json:"topicId,omitzero"`
}

func newCommit(c *offsets.Commit) commit {
	return commit{
		c.Offset, only(c.Version >= 3, c.LeaderEpoch), c.Metadata,
		c.CommitTimestamp, only(c.Version == 1, c.ExpireTimestamp), c.TopicID,
	}
}

type membership struct {
	ProtocolType   string   `json:"protocolType"`
	Generation     int32    `json:"generation"`
	Protocol       *string  `json:"protocol"`
	Leader         *string  `json:"leader"`
	StateTimestamp *int64   `json:"currentStateTimestamp,omitempty"`
	Members        []member `json:"members"`
}

type member struct {
	MemberID         string   `json:"memberId"`
	InstanceID       **string `json:"groupInstanceId,omitempty"` // absent, null or a name
	ClientID         string   `json:"clientId"`
	ClientHost       string   `json:"clientHost"`
	RebalanceTimeout *int32   `json:"rebalanceTimeout,omitempty"`
	SessionTimeout   int32    `json:"sessionTimeout"`
	Subscription     []byte   `json:"subscription"`
	Assignment       []byte   `json:"assignment"`
}

func newMembership(g *offsets.Membership) membership {
	members := []member{}
	for _, m := range g.Members {
		members = append(members, member{
			m.MemberID, only(g.Version >= 3, m.InstanceID), m.ClientID, m.ClientHost,
			only(g.Version >= 1, m.RebalanceTimeoutMillis), m.SessionTimeoutMillis, m.Subscription, m.Assignment,
		})
	}
	return membership{g.ProtocolType, g.Generation, g.Protocol, g.Leader, only(g.Version >= 2, g.CurrentStateTimestamp), members}
}

// only leaves out a field that the record's version does not have.
func only[T any](present bool, value T) *T {
	if !present {
		return nil
	}
	return &value
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, numbers and bytes always encode
	return strings.TrimSpace(text.String())
}
