package apis

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

// The kinds of node that a client can ask to have described (KIP-919).
const (
	brokerEndpoints     = 1
	controllerEndpoints = 2
)

// describeCluster lists the brokers, or on a controller listener the voters.
//
// Version 1 says which of the two is wanted, and 2 can include fenced brokers.
func (s *Server) describeCluster(c *call, request *kmsg.DescribeClusterRequest) {
	response := kmsg.NewPtrDescribeClusterResponse()
	var err error
	switch wanted, onController := request.EndpointType, s.isControllerListener(c.Listener); {
	case wanted != brokerEndpoints && wanted != controllerEndpoints:
		err = wire.Errorf(kerr.UnsupportedEndpointType, "Unsupported endpoint type %d", wanted)
	case onController != (wanted == controllerEndpoints):
		err = kerr.MismatchedEndpointType
	case onController:
		s.describeVoters(response)
	default:
		s.describeBrokers(c, response, request.IncludeFencedBrokers)
	}
	response.ErrorCode, response.ErrorMessage = wire.Code(err), wire.Message(err)
	if request.IncludeClusterAuthorizedOperations {
		response.ClusterAuthorizedOperations = clusterOperations
	}
	c.reply(response)
}

func (s *Server) describeBrokers(c *call, response *kmsg.DescribeClusterResponse, fencedToo bool) {
	image := s.Image()
	response.EndpointType, response.ClusterID, response.ControllerID = brokerEndpoints, image.ClusterID, s.controllerID(image)
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		broker := image.Brokers[id]
		if endpoint, has := broker.Endpoint(c.Listener); has && (fencedToo || !broker.Fenced) {
			response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{
				NodeID: id, Host: endpoint.Host, Port: endpoint.Port, Rack: rackOf(broker), IsFenced: broker.Fenced,
			})
		}
	}
}

func (s *Server) describeVoters(response *kmsg.DescribeClusterResponse) {
	response.EndpointType, response.ClusterID, response.ControllerID = controllerEndpoints, s.Folder.ClusterID(), s.Quorum.Describe().Leader
	for _, voter := range s.Config.Voters {
		host, port := hostAndPort(voter)
		response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{NodeID: voter.ID, Host: host, Port: port})
	}
}
