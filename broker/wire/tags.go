package wire

import (
	"encoding/json"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Our nodes tell each other a few things that Kafka's layouts have no place for.
// Each goes as JSON in a tagged field, far above the numbers that Kafka uses.
const (
	OpenFilesTag  = 1000 // BrokerRegistration: the broker's ulimit -n
	MinISRTag     = 1001 // BrokerRegistration: the min.insync.replicas in its file
	HasLogsTag    = 1002 // BrokerRegistration: whether its data folder holds partitions
	IgnoreCaseTag = 1003 // BrokerRegistration: whether its disk ignores case in names
	LogReportsTag = 1000 // BrokerHeartbeat: its partitions that have no leader
	RequestIDTag  = 1000 // Envelope: the same in each attempt to forward one request
	ForwarderTag  = 1001 // Envelope: the id of the broker that the client asked
	PoolSizesTag  = 1002 // Envelope: the numbers of threads in that broker's file
	VersionTag    = 1000 // the response to an Envelope: the controller's metadata version
)

// SetTag adds a tagged field.
func SetTag(tags *kmsg.Tags, tag uint32, value any) {
	data, _ := json.Marshal(value) // none of the values above can fail
	tags.Set(tag, data)
}

// Tag reads a tagged field. One that is absent or unreadable gives the zero value.
func Tag[T any](tags *kmsg.Tags, tag uint32) (value T) {
	tags.Each(func(found uint32, data []byte) {
		var decoded T
		if found == tag && json.Unmarshal(data, &decoded) == nil {
			value = decoded
		}
	})
	return value
}

// skipTags passes over the optional fields of a flexible version (KIP-482).
func skipTags(reader *kbin.Reader) (skipped int) {
	for count := int(reader.Uvarint()); skipped < count && reader.Ok(); skipped++ {
		reader.Uvarint()
		reader.Span(int(reader.Uvarint()))
	}
	return skipped
}
