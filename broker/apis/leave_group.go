package apis

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// leaveGroup is sent by a consumer that closes, or that has gone too long
// without a poll.
//
// Version 3 names many members, for operators, and 5 adds the client's reason.
func (h *Handlers) leaveGroup(r *threads.Request, request *kmsg.LeaveGroupRequest) {
	if request.Version < 3 {
		request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: request.MemberID}}
	}
	var leavers []groups.Leaver
	for _, member := range request.Members {
		leavers = append(leavers, groups.Leaver{
			Identity: groups.Identity{ID: member.MemberID, InstanceID: member.InstanceID}, Reason: fields.Text(member.Reason),
		})
	}
	h.Groups.Leave(request.Group, leavers, func(errs []error, err error) {
		response := request.ResponseKind().(*kmsg.LeaveGroupResponse)
		if request.Version < 3 {
			err = cmp.Or(err, errs[0])
		}
		if response.ErrorCode = wire.Code(err); err == nil {
			for i, leaver := range leavers {
				response.Members = append(response.Members, kmsg.LeaveGroupResponseMember{
					MemberID: leaver.ID, InstanceID: leaver.InstanceID, ErrorCode: wire.Code(errs[i]),
				})
			}
		}
		r.Reply(response)
	})
}
