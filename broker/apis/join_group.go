package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/threads"
)

// joinGroup parks the request until the group's next generation has formed.
//
// In Kafka: KafkaApis.handleJoinGroupRequest. Lab 7.
func (h *Handlers) joinGroup(r *threads.Request, request *kmsg.JoinGroupRequest) {
	join := decodeJoinGroup(r, request)
	// A client that goes away still counts as joined. Its session starts with the next generation, and then runs out.
	r.IfAbandoned(func() { r.Disconnect(nil) })

	// The request parks in its group, and not in a purgatory. It is finished by the
	// handler of the last member's JoinGroup, or by the group's timer.
	h.Groups.Join(request.Group, join, func(result groups.JoinResult, err error) {
		r.Reply(encodeJoinGroup(request, result, err))
	})
}
