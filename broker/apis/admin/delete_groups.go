package admin

import (
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/security"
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
		respond := func(err error) {
			response.Groups[i] = kmsg.DeleteGroupsResponseGroup{Group: id, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
			if finished.Add(1) == int64(len(ids)) {
				r.Reply(response)
			}
		}
		if err := r.Session.Authorize(security.Delete, security.Group(id)); err != nil {
			respond(err)
			continue
		}
		h.Groups.Delete(id, respond)
	}
}
