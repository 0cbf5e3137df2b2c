package apis

import (
	"sync"

	"glassbroker/broker/apis/fetchsessions"
	"glassbroker/broker/apis/transactional"
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quotas"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// Server passes each request to the handler of its API.
type Server struct {
	// tables has the APIs that each listener offers. A client that could send a
	// broker's heartbeat could move any leader, so not all are offered everywhere.
	tables map[string][]API

	identity identity
}

// Handle is what every handler thread runs, for every request.
//
// In Kafka: KafkaApis.handle. Lab 1.
func (s *Server) Handle(r *threads.Request) {
	api, err := find(s.tables[r.Listener], r.Listener, r.Header)
	if err != nil {
		refuse(r, api, err)
		return
	}
	request, err := r.Decode()
	if err != nil {
		r.Disconnect(err)
		return
	}
	api.handle(r, request)
}

// Handlers is what the requests of producers and consumers can reach on a broker.
type Handlers struct {
	Config    *config.Broker
	Image     func() *metadata.Image // the latest that this broker knows of the cluster
	Replicas  *replication.Manager
	Groups    *groups.Coordinator
	Quotas    *quotas.Manager
	Forwarder *Forwarder // takes requests to the controller

	Transactions  *transactional.Handlers // for lab 18
	FetchSessions *fetchsessions.Cache    // for lab 21

	producerIDs producerIDs
	creating    sync.Map // the topics that are being created automatically
	advice      events.Once
}

// table is the APIs of producers and consumers, each with the oldest and the newest
// version that is served. A client takes the newest as a promise, so it is the last
// one whose features exist here.
//
// h.produce, with no brackets, is a method reference: h::produce in Java.
func (h *Handlers) table() []API {
	return []API{
		row(0, 13, h.produce),
		row(4, 18, h.fetch),
		row(1, 11, h.listOffsets),
		row(0, 13, h.metadata),
		row(0, 5, h.initProducerID),
		row(2, 4, h.offsetForLeaderEpoch),
		row(0, 5, h.findCoordinator), // 6 is for share groups
		row(0, 9, h.joinGroup),
		row(0, 5, h.syncGroup),
		row(0, 4, h.heartbeat),
		row(0, 5, h.leaveGroup),
		row(2, 10, h.offsetCommit),
		row(1, 10, h.offsetFetch),
	}
}
