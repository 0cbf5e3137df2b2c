package apis

import (
	"bytes"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Version 1 of JoinGroup adds the rebalance timeout (KIP-62), 4 MEMBER_ID_REQUIRED,
// 5 static members, 8 the client's reason, and 9 SkipAssignment.

func decodeJoinGroup(r *threads.Request, request *kmsg.JoinGroupRequest) groups.JoinRequest {
	join := groups.JoinRequest{
		Identity: groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID},
		ClientID: r.ClientID, ClientHost: "/" + r.Client.Addr().Unmap().String(),
		SessionTimeout:   fields.Milliseconds(request.SessionTimeoutMillis),
		RebalanceTimeout: fields.Milliseconds(request.RebalanceTimeoutMillis),
		ProtocolType:     request.ProtocolType, Reason: fields.Text(request.Reason),
		KnowsMemberIDRequired: request.Version >= 4, KnowsSkipAssignment: request.Version >= 9,
	}
	if request.Version == 0 {
		join.RebalanceTimeout = join.SessionTimeout
	}
	for _, protocol := range request.Protocols {
		// The request's bytes are reused after the reply, and the group keeps these.
		join.Protocols = append(join.Protocols, groups.Protocol{Name: protocol.Name, Subscription: bytes.Clone(protocol.Metadata)})
	}
	return join
}

func encodeJoinGroup(request *kmsg.JoinGroupRequest, result groups.JoinResult, err error) kmsg.Response {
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
	return response
}
