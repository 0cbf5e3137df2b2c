package apis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/events"
	"glassbroker/broker/groups"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/quorum"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Server is everything that a handler can reach.
type Server struct {
	Config *config.Broker
	Folder *logs.DataFolder

	// These are set on a broker.
	Image     func() *metadata.Image
	Await     func(context.Context, func(*metadata.Image) bool) error
	Replicas  *replication.Manager
	Groups    *groups.Coordinator
	Forwarder *peers.Forwarder

	// These are set on a node that can be the controller; Quorum on Raft only.
	Controller *controller.Controller
	Quorum     *quorum.Store

	// unreachable is set on the stand-in that answers when no controller does.
	unreachable error

	table       []API
	producerIDs producerIDs
	quotas      quotas
	forwarded   forwardedRequests
	creating    sync.Map // the topics that are being created automatically
	advice      events.Once
}

// NewServer returns a server whose other fields are for the caller to fill in.
func NewServer(cfg *config.Broker) *Server { return &Server{Config: cfg, table: Table()} }

// call is a request that is being handled.
type call struct {
	*threads.Request
	// reply sends the response. It may be called later, and from any thread.
	reply func(kmsg.Response)
	// id is set on a request that a broker has forwarded.
	id metadata.UUID
}

// Handle is what every handler thread runs. A request that cannot be understood
// costs its connection: without a known layout there is no place for an error.
//
// In Kafka: KafkaApis.handle. Lab 1.
func (s *Server) Handle(r *threads.Request) {
	c := &call{Request: r, reply: func(response kmsg.Response) { r.Respond(wire.Encode(r.Header, response)) }}
	api, request, err := s.decode(r, r.Header, r.Body)
	switch {
	case errors.Is(err, kerr.UnsupportedVersion) && api.Key == kmsg.ApiVersions:
		s.apiVersionsTooNew(c, api)
	case err != nil:
		r.Disconnect(err)
	case s.isControllerListener(r.Listener) || api.Route == Internal:
		api.handleWith(s, c, request)
	case s.Image().Version == 0:
		r.Disconnect(nil) // on ZooKeeper the port opens before this broker knows anything
	case api.Route == Forwarded:
		s.forward(c, api, request)
	default:
		api.handleWith(s, c, request)
	}
}

func (s *Server) decode(r *threads.Request, header wire.Header, body []byte) (API, kmsg.Request, error) {
	i := slices.IndexFunc(s.table, func(api API) bool { return api.Key.Int16() == header.Key })
	if i < 0 || !s.offers(r.Listener, s.table[i]) {
		return API{}, nil, fmt.Errorf("listener %s does not serve %s requests", r.Listener, kmsg.NameForKey(header.Key))
	}
	api := s.table[i]
	if header.Version < api.Min || header.Version > api.Max {
		return api, nil, wire.Errorf(kerr.UnsupportedVersion, "version %d of %s was sent, and versions %d to %d are served",
			header.Version, api.Key.Name(), api.Min, api.Max)
	}
	request, err := wire.Decode(header, body)
	if err != nil {
		return api, nil, err
	}
	weight, err := wire.Weigh(request)
	if err != nil {
		return api, nil, err
	}
	return api, request, r.Reserve(weight)
}

// offers says which requests a listener takes. A client that could send a
// broker's heartbeat could move any leader, so those stay off client listeners.
func (s *Server) offers(listener string, api API) bool {
	switch {
	case s.isControllerListener(listener):
		return api.Route != Served || api.Key == kmsg.ApiVersions || api.Key == kmsg.DescribeCluster
	case api.Key == kmsg.DescribeQuorum:
		return s.Config.ZooKeeperConnect == ""
	case api.Route == Internal:
		return s.Config.ZooKeeperConnect != "" && listener == s.Config.InterBrokerListener
	}
	return true
}

func (s *Server) isControllerListener(name string) bool {
	return slices.Contains(s.Config.ControllerListeners, name)
}

// topicName resolves a topic that newer versions of a request give by id.
func topicName(image *metadata.Image, name string, id metadata.UUID, byID bool) (string, error) {
	if !byID {
		return name, nil
	}
	if topic := image.TopicByID(id); topic != nil {
		return topic.Name, nil
	}
	return "", kerr.UnknownTopicID
}
