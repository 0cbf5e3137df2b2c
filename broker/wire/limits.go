package wire

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Decoding multiplies: one byte that claims an array element can cost a struct
// of a hundred. Records are not copied, so only what surrounds them is limited.
const (
	harmlessBytes          = 256 << 10
	maxBytesWithoutRecords = 2 << 20
	maxProduceElements     = 100_000
	envelopeBytes          = 1 << 10 // what forwarding adds to a request, at most

	// entryWeight is about what a handler spends on one topic, partition or
	// group of a request: decoded, worked on, and answered.
	entryWeight = 256
	maxWeight   = 32 << 20
)

// DecodeWithinLimits is Decode for bytes from a stranger.
func DecodeWithinLimits(header Header, body []byte) (kmsg.Request, error) {
	request, err := header.emptyRequest()
	if err != nil {
		return nil, err
	}
	if header.Version < 0 {
		return nil, fmt.Errorf("no request has the version %d", header.Version)
	}
	if err := checkSize(request, body); err != nil {
		return nil, err
	}
	if isCostlyToDecode(request, body) {
		oneCostlyDecoding.Lock()
		defer oneCostlyDecoding.Unlock()
	}
	return Decode(header, body)
}

// A request can be weighed only once it is decoded, so large ones take turns.
var oneCostlyDecoding sync.Mutex

func isCostlyToDecode(request kmsg.Request, body []byte) bool {
	return len(body) > harmlessBytes && request.Key() != kmsg.Produce.Int16()
}

func checkSize(request kmsg.Request, body []byte) error {
	produce, isProduce := request.(*kmsg.ProduceRequest)
	switch {
	case isProduce && len(body) > harmlessBytes:
		return checkProduceSize(produce, body)
	case len(body) <= maxBytesWithoutRecords:
		return nil
	case len(body) <= maxBytesWithoutRecords+envelopeBytes && request.Key() == kmsg.Envelope.Int16():
		return nil
	}
	return fmt.Errorf("a %s request of %d bytes is over the limit of %d for requests without records",
		kmsg.NameForKey(request.Key()), len(body), maxBytesWithoutRecords)
}

// checkProduceSize walks a large Produce request without allocating, to see
// that its size comes from records and not from millions of empty entries.
func checkProduceSize(request *kmsg.ProduceRequest, body []byte) error {
	reader := &kbin.Reader{Src: body}
	text, records, count, tags := reader.UnsafeNullableString, reader.NullableBytes, reader.ArrayLen, func() {}
	elements := 0
	if request.IsFlexible() {
		text, records, count = reader.UnsafeCompactNullableString, reader.CompactNullableBytes, reader.CompactArrayLen
		tags = func() { elements += skipTags(reader) }
	}
	if request.Version >= 3 {
		text() // the transactional id
	}
	reader.Span(6) // acks and the timeout
	for topics := count(); topics > 0 && reader.Ok() && elements <= maxProduceElements; topics-- {
		if request.Version >= 13 {
			reader.Uuid()
		} else {
			text()
		}
		partitions := max(count(), 0)
		elements += 1 + int(partitions)
		for range min(partitions, maxProduceElements) {
			reader.Int32()
			records()
			tags()
		}
		tags()
	}
	tags()
	if elements > maxProduceElements {
		return fmt.Errorf("a Produce request may name at most %d topics and partitions", maxProduceElements)
	}
	return reader.Complete()
}

// Weigh estimates the memory that serving a request takes, apart from its frame.
func Weigh(request kmsg.Request) (bytes int, err error) {
	if bytes = weigh(reflect.ValueOf(request), 0); bytes > maxWeight {
		return 0, fmt.Errorf("a %s request names too many things, or too long names: serving it would take over %d bytes",
			kmsg.NameForKey(request.Key()), maxWeight)
	}
	return bytes, nil
}

// weigh charges each entry for the names above it too. A topic's name is sent
// once, but an error message or a commit record repeats it for each partition.
func weigh(value reflect.Value, names int) (bytes int) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Map: // tagged fields that kmsg does not know
		return value.Len() * 2 * entryWeight
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return 0 // these stay in the frame
		}
		for i := range value.Len() {
			bytes += entryWeight + names + weigh(value.Index(i), names)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := reflect.Indirect(value.Field(i)); field.Kind() == reflect.String {
				names += field.Len()
			}
			bytes += weigh(value.Field(i), names)
		}
	default:
	}
	return bytes
}
