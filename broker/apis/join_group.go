package apis

import (
	"bytes"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/wire"
)

// joinGroup waits until the group's next generation has formed.
//
// Version 1 adds the rebalance timeout (KIP-62), 4 MEMBER_ID_REQUIRED, 5 static
// members, 8 the client's reason, and 9 SkipAssignment.
func (s *Server) joinGroup(c *call, request *kmsg.JoinGroupRequest) {
	join := groups.JoinRequest{
		Identity: groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID},
		ClientID: c.ClientID, ClientHost: "/" + c.Client.Addr().Unmap().String(),
		SessionTimeout:   time.Duration(request.SessionTimeoutMillis) * time.Millisecond,
		RebalanceTimeout: time.Duration(request.RebalanceTimeoutMillis) * time.Millisecond,
		ProtocolType:     request.ProtocolType, Reason: valueOf(request.Reason),
		KnowsMemberIDRequired: request.Version >= 4, KnowsSkipAssignment: request.Version >= 9,
	}
	if request.Version == 0 {
		join.RebalanceTimeout = join.SessionTimeout
	}
	for _, protocol := range request.Protocols {
		// The request's bytes are reused after the reply, and the group keeps these.
		join.Protocols = append(join.Protocols, groups.Protocol{Name: protocol.Name, Subscription: bytes.Clone(protocol.Metadata)})
	}
	c.IfAbandoned(func() { c.Disconnect(nil) }) // the member stays until its session ends
	s.Groups.Join(request.Group, join, func(result groups.JoinResult, err error) {
		response := request.ResponseKind().(*kmsg.JoinGroupResponse)
		response.ErrorCode, response.MemberID, response.Generation = wire.Code(err), result.MemberID, -1
		if err == nil {
			response.Generation, response.LeaderID, response.SkipAssignment = result.Generation, result.Leader, result.SkipAssignment
			response.ProtocolType, response.Protocol = &result.ProtocolType, &result.Protocol
		}
		for _, member := range result.Members {
			response.Members = append(response.Members, kmsg.JoinGroupResponseMember{
				MemberID: member.ID, InstanceID: member.InstanceID, ProtocolMetadata: member.Subscription,
			})
		}
		c.reply(response)
	})
}
