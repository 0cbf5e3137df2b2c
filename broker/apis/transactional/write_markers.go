package transactional

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// MarkerTimeout is how long a marker waits for the followers, before its sender is told to try again.
const MarkerTimeout = 5 * time.Second

// WriteTxnMarkers comes from a coordinator, or from an operator who aborts a hanging
// transaction. Version 2 says which protocol the transaction followed (KIP-1228).
func (h *Handlers) WriteTxnMarkers(r *threads.Request, request *kmsg.WriteTxnMarkersRequest) {
	var refused error
	if !r.Session.May(security.Alter, security.Cluster) {
		refused = r.Session.Authorize(security.ClusterAction, security.Cluster)
	}
	h.writeMarkers(request, refused, r.Reply)
}

// writeMarkers writes none if the request is refused, and gives each that error.
func (h *Handlers) writeMarkers(request *kmsg.WriteTxnMarkersRequest, refused error, reply func(kmsg.Response)) {
	response := &kmsg.WriteTxnMarkersResponse{}
	var writes []func(done func())
	for _, asked := range request.Markers {
		marker := records.Marker{
			Producer: records.Producer{ID: asked.ProducerID, Epoch: asked.ProducerEpoch},
			Commit:   asked.Committed, CoordinatorEpoch: asked.CoordinatorEpoch,
		}
		origin := logs.Origin{NewEpoch: asked.TransactionVersion >= 2}
		written := kmsg.WriteTxnMarkersResponseMarker{ProducerID: asked.ProducerID}
		for _, topic := range asked.Topics {
			results := make([]kmsg.WriteTxnMarkersResponseMarkerTopicPartition, len(topic.Partitions))
			for i, name := range named(topic.Topic, topic.Partitions) {
				results[i].Partition = name.Partition
				results[i].ErrorCode = wire.Code(refused)
				if refused != nil {
					continue
				}
				writes = append(writes, func(done func()) { h.writeMarker(name, marker, origin, &results[i].ErrorCode, done) })
			}
			written.Topics = append(written.Topics, kmsg.WriteTxnMarkersResponseMarkerTopic{Topic: topic.Topic, Partitions: results})
		}
		response.Markers = append(response.Markers, written)
	}
	oneDone := countDown(len(writes), func() { reply(response) })
	for _, write := range writes {
		write(oneDone)
	}
}

// writeMarker appends as a producer with acks=all would.
func (h *Handlers) writeMarker(name metadata.TopicPartition, marker records.Marker, origin logs.Origin,
	code *int16, done func(),
) {
	respond := func(err error) {
		*code = wire.Code(err)
		done()
	}
	_, err := h.Replicas.Partition(name)
	switch {
	case marker.Producer.ID < 0 || marker.Producer.Epoch < 0:
		respond(kerr.InvalidRequest)
	case err != nil:
		respond(kerr.UnknownTopicOrPartition) // as in Kafka, even if another broker has it
	case name.Topic == h.Image().TransactionsTopic():
		respond(kerr.InvalidTopicException)
	case name.Topic == metadata.OffsetsTopic:
		h.Groups.EndTransaction(name.Partition, marker, origin, respond)
	default:
		entry := replication.Marker(marker.Batch(time.Now()), origin.NewEpoch)
		entry.TopicPartition = name
		produce := &replication.Produce{Acks: replication.AcksAll, Timeout: MarkerTimeout}
		produce.Partitions = append(produce.Partitions, entry)
		h.Replicas.Produce(produce, func() { respond(entry.Err) })
	}
}
