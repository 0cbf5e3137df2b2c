package apis

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

var softwareName = regexp.MustCompile(`^[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?$`)

// apiVersions is the first request on every connection. For each API the client
// then uses the highest version that both sides know, which is how clients and
// brokers that are years apart get along.
//
// Version 3 adds the client's name and the flexible encoding, and 5 the node that the
// client means to reach.
func (s *Server) apiVersions(r *threads.Request, request *kmsg.ApiVersionsRequest) {
	response := kmsg.NewPtrApiVersionsResponse()
	err := checkApiVersions(request)
	if err == nil {
		err = s.identity.check(r, request)
	}
	if err != nil {
		response.ErrorCode = wire.Code(err)
		r.Reply(response)
		return
	}
	for _, api := range s.tables[r.Listener] {
		response.ApiKeys = append(response.ApiKeys, versionsOf(api))
	}
	addFeatures(response, request.Version)
	r.Reply(response)
}

func checkApiVersions(request *kmsg.ApiVersionsRequest) error {
	named := softwareName.MatchString(request.ClientSoftwareName) && softwareName.MatchString(request.ClientSoftwareVersion)
	bothOrNeither := (request.ClusterID == nil) == (request.NodeID == -1)
	if request.Version >= 3 && !named || request.Version >= 5 && !bothOrNeither {
		return kerr.InvalidRequest
	}
	return nil
}

// identity is who answers on a broker's listeners. As in Kafka, a voter's have none.
type identity struct {
	nodeID int32
	image  func() *metadata.Image
	advice events.Once
}

// check turns away a client that dialled an advertised address and reached another
// node, before it can write to the wrong cluster. It starts again from its
// bootstrap.servers (KIP-1242).
func (i *identity) check(r *threads.Request, request *kmsg.ApiVersionsRequest) error {
	if i.image == nil || request.ClusterID == nil {
		return nil
	}
	clusterID := i.image().ClusterID
	if *request.ClusterID == clusterID && request.NodeID == i.nodeID {
		return nil
	}
	client := r.Client.Addr().Unmap()
	i.advice.Log(client.String(), events.Network.Warn("wrong-node-reached",
		"the client at {client} wanted node {wantedNode} of cluster {wantedCluster} and reached node {node} of cluster {cluster}, "+
			"so it is sent back to its bootstrap.servers; if this goes on, check advertised.listeners on the node that it wanted",
		"client", client, "wantedNode", request.NodeID, "wantedCluster", fmt.Sprintf("%.64s", *request.ClusterID),
		"node", i.nodeID, "cluster", clusterID))
	return kerr.RebootstrapRequired
}

// features is what a Kafka cluster can switch on and off (KIP-584). Here each is always at its highest level.
var features = []kmsg.ApiVersionsResponseSupportedFeature{
	{Name: "eligible.leader.replicas.version", MaxVersion: 1},
	{Name: "group.version", MaxVersion: 1},
	{Name: "transaction.version", MaxVersion: 2},
}

func addFeatures(response *kmsg.ApiVersionsResponse, version int16) {
	if version >= 4 { // older clients fail on a range that starts at 0
		response.SupportedFeatures = features
	}
	response.FinalizedFeaturesEpoch = 0
	for _, feature := range features {
		response.FinalizedFeatures = append(response.FinalizedFeatures, kmsg.ApiVersionsResponseFinalizedFeature{
			Name: feature.Name, MinVersionLevel: feature.MaxVersion, MaxVersionLevel: feature.MaxVersion,
		})
	}
}

// refuse ends a request that a listener does not serve. That costs its connection,
// since without a known layout there is no place for an error. Only ApiVersions is
// always answered.
func refuse(r *threads.Request, api API, cause error) {
	if errors.Is(cause, kerr.UnsupportedVersion) && api.Key == kmsg.ApiVersions {
		apiVersionsTooNew(r, api)
		return
	}
	r.Disconnect(cause)
}

// apiVersionsTooNew answers a client from the future in the one layout that every
// client can read, and tells it which version to try instead.
func apiVersionsTooNew(r *threads.Request, api API) {
	header := r.Header
	header.Version = 0
	r.Respond(wire.Encode(header, &kmsg.ApiVersionsResponse{
		ErrorCode: kerr.UnsupportedVersion.Code, ApiKeys: []kmsg.ApiVersionsResponseApiKey{versionsOf(api)},
	}))
}

func versionsOf(api API) kmsg.ApiVersionsResponseApiKey {
	return kmsg.ApiVersionsResponseApiKey{ApiKey: api.Key.Int16(), MinVersion: api.Min, MaxVersion: api.Max}
}

// find returns the row for a request, and an error unless its version is served.
func find(table []API, listener string, header wire.Header) (API, error) {
	i := slices.IndexFunc(table, func(api API) bool { return api.Key.Int16() == header.Key })
	if i < 0 && isOfOtherGroups(header.Key) {
		return API{}, fmt.Errorf("%s is a request of share groups or streams groups, which this broker does not have", kmsg.NameForKey(header.Key))
	}
	if i < 0 {
		return API{}, fmt.Errorf("listener %s does not serve %s requests", listener, kmsg.NameForKey(header.Key))
	}
	api := table[i]
	if header.Version < api.Min || header.Version > api.Max {
		return api, wire.Errorf(kerr.UnsupportedVersion, "version %d of %s was sent, and versions %d to %d are served",
			header.Version, api.Key.Name(), api.Min, api.Max)
	}
	return api, nil
}
