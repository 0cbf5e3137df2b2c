package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/wire"
)

// heartbeat keeps a member in its group. REBALANCE_IN_PROGRESS is not a failure
// here: it is the call to join again.
//
// Version 3 adds static members.
func (s *Server) heartbeat(c *call, request *kmsg.HeartbeatRequest) {
	response := request.ResponseKind().(*kmsg.HeartbeatResponse)
	member := groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID}
	response.ErrorCode = wire.Code(s.Groups.Heartbeat(request.Group, member, request.Generation))
	c.reply(response)
}
