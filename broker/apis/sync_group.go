package apis

import (
	"bytes"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// syncGroup parks the request until the leader has assigned, and gives the member its share.
//
// Version 3 adds static members, and 5 repeats the protocol as a check.
func (h *Handlers) syncGroup(r *threads.Request, request *kmsg.SyncGroupRequest) {
	if request.Version >= 5 && (request.ProtocolType == nil || request.Protocol == nil) {
		r.Reply(&kmsg.SyncGroupResponse{ErrorCode: kerr.InconsistentGroupProtocol.Code})
		return
	}
	sync := groups.SyncRequest{
		Identity:   groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID},
		Generation: request.Generation, ProtocolType: request.ProtocolType, Protocol: request.Protocol,
		Assignments: map[string][]byte{},
	}
	for _, share := range request.GroupAssignment {
		sync.Assignments[share.MemberID] = bytes.Clone(share.MemberAssignment)
	}
	r.IfAbandoned(func() { r.Disconnect(nil) }) // the member stays until its session ends
	// The request parks in its group. It is finished by the thread that moves the high
	// watermark past the record of the leader's assignment.
	h.Groups.Sync(request.Group, sync, func(result groups.SyncResult, err error) {
		response := request.ResponseKind().(*kmsg.SyncGroupResponse)
		response.ErrorCode, response.MemberAssignment = wire.Code(err), result.Assignment
		if err == nil {
			response.ProtocolType, response.Protocol = &result.ProtocolType, &result.Protocol
		}
		r.Reply(response)
	})
}
