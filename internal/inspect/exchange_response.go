package inspect

import (
	"encoding/binary"
	"net"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// answered returns a copy that has the outcome too.
func (e *Exchange) answered(image *metadata.Image, header wire.Header, outcome threads.Outcome) *Exchange {
	done := *e
	done.Ended, done.Parts, done.Producers = time.Now(), slices.Clone(e.Parts), slices.Clone(e.Producers)
	if outcome.Disconnect {
		done.Error = Disconnected
	}
	// An ApiVersions may be answered in another version than its own.
	if outcome.Response == nil || header.Key == kmsg.ApiVersions.Int16() {
		return &done
	}
	response, sizes, err := decodeFrame(header, outcome.Response)
	if err != nil {
		return &done
	}
	done.noteConnecting(image, response)
	done.noteRecords(image, response, sizes)
	done.noteMembership(image, response)
	done.noteCommits(image, response)
	if !done.Failed() && !done.Cut && header.Key != kmsg.Metadata.Int16() {
		done.Error = errorName(firstErrorCode(reflect.ValueOf(response)))
	}
	return &done
}

// decodeFrame reads a response as its client will. The records of a Fetch stay in their
// files: each run of them is taken for one byte, and sizes has their real lengths in order.
func decodeFrame(header wire.Header, frame *wire.Frame) (response kmsg.Response, sizes []int64, err error) {
	response = kmsg.ResponseForKey(header.Key)
	response.SetVersion(header.Version)
	var bytes []byte
	for _, piece := range frame.Pieces {
		bytes = append(bytes, piece.Bytes...)
		if piece.Region == nil {
			continue
		}
		sizes = append(sizes, piece.Region.Length)
		if response.IsFlexible() {
			length := binary.AppendUvarint(nil, uint64(piece.Region.Length)+1)
			bytes = append(bytes[:len(bytes)-len(length)], 2, 0)
		} else {
			bytes = append(bytes[:len(bytes)-4], 0, 0, 0, 1, 0)
		}
	}
	bodyAt := 8 // after the size and the correlation id
	if response.IsFlexible() {
		bodyAt++
	}
	return response, sizes, response.ReadFrom(bytes[min(bodyAt, len(bytes)):])
}

// firstErrorCode finds a refusal at any depth of any response.
func firstErrorCode(value reflect.Value) (code int16) {
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.Struct:
		if field := value.FieldByName("ErrorCode"); field.IsValid() {
			code = int16(field.Int())
		}
		for i := 0; i < value.NumField() && code == 0; i++ {
			code = firstErrorCode(value.Field(i))
		}
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := 0; i < value.Len() && code == 0; i++ {
			code = firstErrorCode(value.Index(i))
		}
	}
	return code
}

// ErrorName turns kerr's name for a code into the one that Kafka's own clients print.
func ErrorName(name string) string {
	if name == kerr.NotLeaderForPartition.Message {
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return name
}

func errorName(code int16) string {
	if code == 0 {
		return ""
	}
	return ErrorName(kerr.TypedErrorForCode(code).Message)
}

func (e *Exchange) addAddress(host string, port int32) {
	e.Addresses = append(e.Addresses, net.JoinHostPort(host, strconv.Itoa(int(port))))
}

func (e *Exchange) noteConnecting(image *metadata.Image, response kmsg.Response) {
	switch r := response.(type) {
	case *kmsg.MetadataResponse:
		for _, broker := range r.Brokers {
			e.addAddress(broker.Host, broker.Port)
		}
		slices.Sort(e.Addresses)
		for _, topic := range r.Topics {
			part := e.part(topicName(image, orEmpty(topic.Topic), topic.TopicID), -1)
			part.Count, part.Error = int64(len(topic.Partitions)), errorName(firstErrorCode(reflect.ValueOf(topic)))
		}
	case *kmsg.FindCoordinatorResponse:
		found := kmsg.FindCoordinatorResponseCoordinator{NodeID: r.NodeID, Host: r.Host, Port: r.Port, ErrorCode: r.ErrorCode}
		if len(r.Coordinators) > 0 {
			found = r.Coordinators[0]
		}
		if found.ErrorCode == 0 {
			e.Coordinator = found.NodeID
			e.addAddress(found.Host, found.Port)
		}
	case *kmsg.InitProducerIDResponse:
		if r.ErrorCode == 0 {
			e.addProducer(r.ProducerID)
		}
	}
}

func (e *Exchange) noteRecords(image *metadata.Image, response kmsg.Response, sizes []int64) {
	switch r := response.(type) {
	case *kmsg.ProduceResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).settle(p.BaseOffset, p.ErrorCode)
			}
		}
	case *kmsg.FetchResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				part := e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition)
				part.HighWatermark, part.Error = p.HighWatermark, errorName(p.ErrorCode)
				if len(p.RecordBatches) > 0 && len(sizes) > 0 {
					part.Count, sizes = sizes[0], sizes[1:]
				}
			}
		}
	case *kmsg.ListOffsetsResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topic.Topic, p.Partition).settle(p.Offset, p.ErrorCode)
			}
		}
	case *kmsg.OffsetForLeaderEpochResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topic.Topic, p.Partition).settle(p.EndOffset, p.ErrorCode)
			}
		}
	}
}

func (p *Part) settle(offset int64, code int16) { p.Offset, p.Error = offset, errorName(code) }

func (e *Exchange) noteMembership(image *metadata.Image, response kmsg.Response) {
	switch r := response.(type) {
	case *kmsg.JoinGroupResponse:
		e.setMember(e.Group, r.MemberID, r.Generation)
		e.Assignor, e.Leader = clip(orEmpty(r.Protocol)), r.ErrorCode == 0 && r.LeaderID == r.MemberID
	case *kmsg.SyncGroupResponse:
		e.Assigned = r.ErrorCode == 0 && (r.ProtocolType == nil || *r.ProtocolType == "consumer")
		if e.Assigned {
			for _, tp := range assigned(r.MemberAssignment) {
				e.part(tp.Topic, tp.Partition)
			}
		}
	case *kmsg.ConsumerGroupHeartbeatResponse:
		if r.ErrorCode == 0 && r.MemberID != nil {
			e.Member = clip(*r.MemberID)
		}
		if r.ErrorCode == 0 {
			e.Generation = r.MemberEpoch
		}
		if r.Assignment == nil {
			return
		}
		e.Assigned = true
		for _, topic := range r.Assignment.Topics {
			for _, index := range slices.Sorted(slices.Values(topic.Partitions)) {
				e.part(topicName(image, "", topic.TopicID), index)
			}
		}
	}
}

func (e *Exchange) noteCommits(image *metadata.Image, response kmsg.Response) {
	switch r := response.(type) {
	case *kmsg.OffsetFetchResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topic.Topic, p.Partition).settle(p.Offset, p.ErrorCode)
			}
		}
		for _, group := range r.Groups[:min(1, len(r.Groups))] {
			for _, topic := range group.Topics {
				for _, p := range topic.Partitions {
					e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).settle(p.Offset, p.ErrorCode)
				}
			}
		}
	case *kmsg.OffsetCommitResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				e.part(topicName(image, topic.Topic, topic.TopicID), p.Partition).Error = errorName(p.ErrorCode)
			}
		}
	}
}
