package fields

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// The kinds of node that a client can ask to have described (KIP-919).
const (
	BrokerEndpoints     = 1
	ControllerEndpoints = 2
)

// DescribeCluster answers on a listener that knows one kind of node. If that is the
// kind that the request wants, describe lists them.
func DescribeCluster(s *security.Session, request *kmsg.DescribeClusterRequest, kind int8,
	describe func(*kmsg.DescribeClusterResponse),
) kmsg.Response {
	response := kmsg.NewPtrDescribeClusterResponse()
	var err error
	switch wanted := request.EndpointType; wanted {
	case kind:
		response.EndpointType = kind
		describe(response)
	case BrokerEndpoints, ControllerEndpoints:
		err = kerr.MismatchedEndpointType
		if request.Version == 0 { // which does not know that code
			err = wire.Errorf(kerr.InvalidRequest, "This is a controller's listener, and brokers were asked for.")
		}
	default:
		err = wire.Errorf(kerr.UnsupportedEndpointType, "Unsupported endpoint type %d", wanted)
	}
	response.ErrorCode, response.ErrorMessage = wire.Code(err), wire.Message(err)
	if request.IncludeClusterAuthorizedOperations && err == nil {
		response.ClusterAuthorizedOperations = s.Operations(security.Cluster)
	}
	return response
}
