package apis

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// produce appends one batch to each partition named, and responds when acks says
// so: never for 0, at once for 1, and for all when the batch is committed.
//
// In Kafka: KafkaApis.handleProduceRequest. Labs 1 and 13.
func (h *Handlers) produce(r *threads.Request, request *kmsg.ProduceRequest) {
	if err := checkProduceVersion(request); err != nil {
		r.Disconnect(err)
		return
	}
	produce := decodeProduce(r, h.Image(), request)
	h.appendAndRespond(r, request, produce)
}

func (h *Handlers) appendAndRespond(r *threads.Request, request *kmsg.ProduceRequest, produce *replication.Produce) {
	// With acks=all the request parks here, and this handler takes the next one.
	// It is finished by the thread that moves the high watermark past the batch: the
	// handler of a follower's Fetch, a log flusher, or the image thread when the ISR
	// shrinks. At the timeout the reaper does it.
	giveUp := h.Replicas.Produce(produce, func() {
		h.Quotas.ThrottleProduce(r)
		h.respondToProduce(r, request, produce)
	})
	if request.Acks != 0 {
		r.IfAbandoned(giveUp) // a client that disconnects ends the wait
	}
}

func (h *Handlers) respondToProduce(r *threads.Request, request *kmsg.ProduceRequest, produce *replication.Produce) {
	if request.Acks != 0 {
		r.Reply(h.encodeProduce(r, request, produce))
		return
	}
	for _, p := range produce.Partitions {
		if p.Err != nil {
			// With acks=0, a closed connection is the only news that the producer will notice.
			r.Disconnect(fmt.Errorf("a Produce with acks=0 failed: %w", kerr.ErrorForCode(wire.Code(p.Err))))
			return
		}
	}
	r.Respond(nil)
}
