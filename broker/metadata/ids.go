package metadata

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"strconv"
)

// TopicPartition names one log.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// String is also the name of the partition's folder.
func (tp TopicPartition) String() string { return fmt.Sprintf("%s-%d", tp.Topic, tp.Partition) }

// Compare orders partitions by topic and then by number.
func (tp TopicPartition) Compare(other TopicPartition) int {
	return cmp.Or(cmp.Compare(tp.Topic, other.Topic), cmp.Compare(tp.Partition, other.Partition))
}

// UUID tells apart things that can share a name: a topic from an earlier one
// that was deleted, or a disk from its blank replacement.
type UUID [16]byte

// NewUUID returns a random id. Like Kafka's, it never starts with a dash, which
// a command line would take for a flag.
func NewUUID() UUID {
	for {
		var id UUID
		_, _ = rand.Read(id[:]) // documented never to fail
		if id.String()[0] != '-' {
			return id
		}
	}
}

// String is Kafka's spelling: 22 characters of URL-safe base64.
func (id UUID) String() string { return base64.RawURLEncoding.EncodeToString(id[:]) }

// MarshalText implements encoding.TextMarshaler.
func (id UUID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *UUID) UnmarshalText(text []byte) error {
	decoded, err := base64.RawURLEncoding.DecodeString(string(text))
	if err != nil || len(decoded) != len(id) {
		return fmt.Errorf("%q is not an id: it should be 22 characters of URL-safe base64", text)
	}
	copy(id[:], decoded)
	return nil
}

// Address is the endpoint as host:port.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(int(e.Port))) }
