package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/threads"
)

// fetch reads records, for a consumer or for a follower. The request says where
// to read: a broker keeps no position for anyone.
//
// In Kafka: KafkaApis.handleFetchRequest. Labs 1 and 4.
func (h *Handlers) fetch(r *threads.Request, request *kmsg.FetchRequest) {
	if !h.expandFetchSession(r, request) { // adds the partitions that a reader has not repeated
		return
	}
	fetch := h.decodeFetch(r, request)
	h.Quotas.FitFetch(r, fetch)

	// With too little to read the request parks here. It is finished by the thread
	// that makes more readable: for a follower, the handler of a Produce, and for a
	// consumer, whoever moves the high watermark. After fetch.max.wait.ms the reaper does it.
	giveUp := h.Replicas.Fetch(fetch, func() {
		h.Quotas.ThrottleFetch(r, fetch)
		r.Respond(h.encodeFetch(r, request, fetch))
	})
	r.IfAbandoned(giveUp) // a client that disconnects ends the wait
}
