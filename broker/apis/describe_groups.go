package apis

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/wire"
)

// With no ACLs, anyone may do all that can be done to a group.
const groupOperations = 1<<kmsg.ACLOperationRead | 1<<kmsg.ACLOperationDelete | 1<<kmsg.ACLOperationDescribe |
	1<<kmsg.ACLOperationDescribeConfigs | 1<<kmsg.ACLOperationAlterConfigs

// describeGroups lists each group's members and what they were assigned.
//
// Version 3 adds the allowed operations, and 4 static members. Before version 6
// an unknown group is no error, only a Dead one.
func (s *Server) describeGroups(c *call, request *kmsg.DescribeGroupsRequest) {
	response := request.ResponseKind().(*kmsg.DescribeGroupsResponse)
	for _, id := range distinct(request.Groups) {
		group, err := s.Groups.Describe(id)
		if errors.Is(err, kerr.GroupIDNotFound) {
			group.State, err = groups.Dead, nil
			if request.Version >= 6 {
				err = wire.Errorf(kerr.GroupIDNotFound, "Group %s not found.", id)
			}
		}
		described := kmsg.NewDescribeGroupsResponseGroup()
		described.Group, described.ErrorCode, described.ErrorMessage = id, wire.Code(err), wire.Message(err)
		described.State, described.ProtocolType, described.Protocol = string(group.State), group.ProtocolType, group.Protocol
		if request.IncludeAuthorizedOperations && err == nil {
			described.AuthorizedOperations = groupOperations
		}
		for _, m := range group.Members {
			described.Members = append(described.Members, kmsg.DescribeGroupsResponseGroupMember{
				MemberID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost,
				ProtocolMetadata: m.Subscription, MemberAssignment: m.Assignment,
			})
		}
		response.Groups = append(response.Groups, described)
	}
	c.reply(response)
}
