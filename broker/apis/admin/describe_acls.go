package admin

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/threads"
)

// DescribeACLs lists the ACLs that a filter picks, as far as this broker has heard of them.
func (h *Handlers) DescribeACLs(r *threads.Request, request *kmsg.DescribeACLsRequest) {
	r.Reply(fields.DescribeACLs(r.Session, request, h.Image()))
}
