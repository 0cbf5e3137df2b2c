package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// heartbeat keeps a member in its group. REBALANCE_IN_PROGRESS is not a failure
// here: it is the call to join again.
//
// Version 3 adds static members.
func (h *Handlers) heartbeat(r *threads.Request, request *kmsg.HeartbeatRequest) {
	response := request.ResponseKind().(*kmsg.HeartbeatResponse)
	member := groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID}
	response.ErrorCode = wire.Code(h.Groups.Heartbeat(request.Group, member, request.Generation))
	r.Reply(response)
}
