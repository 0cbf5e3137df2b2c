package control

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Voter handles what a voter can answer by itself, active or not.
type Voter struct {
	Config *config.Broker
	Folder *datadir.Folder
	Store  *quorum.Store
	Image  func() *metadata.Image // nil unless this voter is the active controller
}

// DescribeCluster lists the voters, for a client that has come to a controller listener.
func (h *Voter) DescribeCluster(r *threads.Request, request *kmsg.DescribeClusterRequest) {
	if err := r.Session.Authorize(security.Alter, security.Cluster); err != nil {
		response := kmsg.NewPtrDescribeClusterResponse()
		response.ErrorCode = wire.Code(err)
		r.Reply(response)
		return
	}
	r.Reply(fields.DescribeCluster(r.Session, request, fields.ControllerEndpoints, func(response *kmsg.DescribeClusterResponse) {
		response.ClusterID, response.ControllerID = h.Folder.ClusterID(), h.Store.Describe().Leader
		for _, voter := range h.Config.Voters {
			host, port := hostAndPort(voter)
			response.Brokers = append(response.Brokers, kmsg.DescribeClusterResponseBroker{NodeID: voter.ID, Host: host, Port: port})
		}
	}))
}
