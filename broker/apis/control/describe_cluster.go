package control

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/quorum"
	"glassbroker/broker/threads"
)

// Voter handles what a voter can answer by itself, active or not.
type Voter struct {
	Config *config.Broker
	Folder *datadir.Folder
	Store  *quorum.Store
}

// DescribeCluster lists the voters, for a client that has come to a controller listener.
func (h *Voter) DescribeCluster(r *threads.Request, request *kmsg.DescribeClusterRequest) {
	r.Reply(fields.DescribeCluster(request, fields.ControllerEndpoints, func(response *kmsg.DescribeClusterResponse) {
		response.ClusterID, response.ControllerID = h.Folder.ClusterID(), h.Store.Describe().Leader
		for _, voter := range h.Config.Voters {
			host, port := hostAndPort(voter)
			response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{NodeID: voter.ID, Host: host, Port: port})
		}
	}))
}
