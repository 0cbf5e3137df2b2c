package admin

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DescribeGroups lists each group's members and what they were assigned.
//
// Version 3 adds the allowed operations, and 4 static members. Before version 6
// an unknown group is no error, only a Dead one.
func (h *Handlers) DescribeGroups(r *threads.Request, request *kmsg.DescribeGroupsRequest) {
	response := request.ResponseKind().(*kmsg.DescribeGroupsResponse)
	for _, id := range fields.Distinct(request.Groups) {
		if err := r.Session.Authorize(security.Describe, security.Group(id)); err != nil {
			refused := kmsg.NewDescribeGroupsResponseGroup()
			refused.Group = id
			refused.ErrorCode = wire.Code(err)
			response.Groups = append(response.Groups, refused)
			continue
		}
		group, err := h.Groups.Describe(id)
		if errors.Is(err, kerr.GroupIDNotFound) {
			group.State = groups.Dead
			if request.Version < 6 {
				err = nil
			}
		}
		described := kmsg.NewDescribeGroupsResponseGroup()
		described.Group, described.ErrorCode, described.ErrorMessage = id, wire.Code(err), wire.Message(err)
		described.State, described.ProtocolType, described.Protocol = string(group.State), group.ProtocolType, group.Protocol
		if request.IncludeAuthorizedOperations && err == nil {
			described.AuthorizedOperations = r.Session.Operations(security.Group(id))
		}
		for _, m := range group.Members {
			described.Members = append(described.Members, kmsg.DescribeGroupsResponseGroupMember{
				MemberID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost,
				ProtocolMetadata: m.Subscription, MemberAssignment: m.Assignment,
			})
		}
		response.Groups = append(response.Groups, described)
	}
	r.Reply(response)
}
