package admin

import (
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DeleteGroups deletes empty groups with their commits, and answers once the
// last of the tombstones is replicated.
//
// Version 3 adds a message to each error.
func (h *Handlers) DeleteGroups(r *threads.Request, request *kmsg.DeleteGroupsRequest) {
	response := request.ResponseKind().(*kmsg.DeleteGroupsResponse)
	ids := fields.Distinct(request.Groups)
	if len(ids) == 0 {
		r.Reply(response)
		return
	}
	response.Groups = make([]kmsg.DeleteGroupsResponseGroup, len(ids))
	var finished atomic.Int64
	for i, id := range ids {
		h.Groups.Delete(id, func(err error) {
			response.Groups[i] = kmsg.DeleteGroupsResponseGroup{Group: id, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
			if finished.Add(1) == int64(len(ids)) {
				r.Reply(response)
			}
		})
	}
}
