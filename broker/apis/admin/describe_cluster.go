package admin

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/threads"
)

// DescribeCluster lists the brokers.
//
// Version 1 says whether brokers or controllers are wanted, and 2 can include fenced brokers.
func (h *Handlers) DescribeCluster(r *threads.Request, request *kmsg.DescribeClusterRequest) {
	r.Reply(fields.DescribeCluster(r.Session, request, fields.BrokerEndpoints, func(response *kmsg.DescribeClusterResponse) {
		h.describeBrokers(r, response, request.IncludeFencedBrokers)
	}))
}

func (h *Handlers) describeBrokers(r *threads.Request, response *kmsg.DescribeClusterResponse, fencedToo bool) {
	image := h.Image()
	response.ClusterID, response.ControllerID = image.ClusterID, fields.ControllerID(image, h.Config.NodeID)
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		broker := image.Brokers[id]
		if endpoint, has := broker.Endpoint(r.Listener); has && (fencedToo || !broker.Fenced) {
			response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{
				NodeID: id, Host: endpoint.Host, Port: endpoint.Port, Rack: fields.Rack(broker), IsFenced: broker.Fenced,
			})
		}
	}
}
