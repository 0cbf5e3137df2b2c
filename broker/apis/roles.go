package apis

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/admin"
	"glassbroker/broker/apis/control"
	"glassbroker/broker/apis/fetchsessions"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
	"glassbroker/broker/threads"
)

// NewBrokerServer returns the server of a broker's listeners. logDir is the whole
// path of its data folder.
func NewBrokerServer(h *Handlers, logDir string) *Server {
	s := &Server{tables: map[string][]API{}, identity: identity{nodeID: h.Config.NodeID, image: h.Image}}
	h.FetchSessions = fetchsessions.NewCache(h.Config.FetchSessionSlots)
	forAdmins := &admin.Handlers{Config: h.Config, LogDir: logDir, Image: h.Image, Replicas: h.Replicas, Groups: h.Groups}
	table := slices.Concat(s.versionsTable(), h.table(), h.consumerProtocolTable(), transactionsTable(h.Transactions),
		adminTable(forAdmins), h.Forwarder.table(h.Config))
	for i, api := range table {
		table[i].handle = func(r *threads.Request, request kmsg.Request) {
			if h.Image().Version == 0 {
				r.Disconnect(nil) // on ZooKeeper the port opens before this broker knows anything
				return
			}
			if !h.handleInTransaction(r, request) {
				api.handle(r, request)
			}
		}
	}
	for _, endpoint := range h.Config.Listeners {
		if !slices.Contains(h.Config.ControllerListeners, endpoint.Listener) {
			s.offer(h.Config, endpoint.Listener, saslTable(), table)
		}
	}
	return s
}

// NewVoterServer returns the server of a voter's controller listeners.
func NewVoterServer(cfg *config.Broker, folder *datadir.Folder, store *quorum.Store, active *controller.Controller) *Server {
	s := &Server{tables: map[string][]API{}}
	describe := func() (quorum.Status, *metadata.Image, error) { return store.Describe(), active.Image(), nil }
	changes := changesTable(&control.Admin{Config: cfg, Decide: active.Decide})
	aboutQuorum := quorumTable(&control.Quorum{Config: cfg, Describe: describe})
	brokers := &control.Brokers{Controller: active, Observe: store.Observe}
	internal := internalTable(brokers, &envelopes{config: cfg, controller: active, besides: aboutQuorum})
	voter := &control.Voter{Config: cfg, Folder: folder, Store: store, Image: active.Image}
	aboutVoter := []API{row(0, 2, voter.DescribeCluster), row(1, 3, voter.DescribeACLs)}
	for _, listener := range cfg.ControllerListeners {
		s.offer(cfg, listener, s.versionsTable(), saslTable(), changes, aboutQuorum, internal, aboutVoter)
	}
	return s
}

// OfferController lets other brokers reach this one as the controller. On ZooKeeper
// any broker may be that, and they come through its inter-broker listener. It must
// be called before the server handles anything.
func (s *Server) OfferController(cfg *config.Broker, active *controller.Controller) {
	brokers := &control.Brokers{Controller: active, Observe: func(int32, bool) {}} // only a quorum lists observers
	s.offer(cfg, cfg.InterBrokerListener, internalTable(brokers, &envelopes{config: cfg, controller: active}))
}

// offer is the one way onto a listener, so no API is served without its rule for authorization.
func (s *Server) offer(cfg *config.Broker, listener string, tables ...[]API) {
	for _, api := range slices.Concat(tables...) {
		s.tables[listener] = append(s.tables[listener], guarded(cfg, api))
	}
	s.tables[listener] = sorted(s.tables[listener])
}
