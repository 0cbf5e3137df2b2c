package apis

import (
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

// deleteGroups deletes empty groups with their commits, and answers once the
// last of the tombstones is replicated.
//
// Version 3 adds a message to each error.
func (s *Server) deleteGroups(c *call, request *kmsg.DeleteGroupsRequest) {
	response := request.ResponseKind().(*kmsg.DeleteGroupsResponse)
	ids := distinct(request.Groups)
	if len(ids) == 0 {
		c.reply(response)
		return
	}
	response.Groups = make([]kmsg.DeleteGroupsResponseGroup, len(ids))
	var finished atomic.Int64
	for i, id := range ids {
		s.Groups.Delete(id, func(err error) {
			response.Groups[i] = kmsg.DeleteGroupsResponseGroup{Group: id, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
			if finished.Add(1) == int64(len(ids)) {
				c.reply(response)
			}
		})
	}
}
