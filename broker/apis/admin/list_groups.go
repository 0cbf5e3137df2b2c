package admin

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// ListGroups names the groups that this broker coordinates.
//
// Version 4 adds their states and a filter by state, and 5 the same for types.
func (h *Handlers) ListGroups(r *threads.Request, request *kmsg.ListGroupsRequest) {
	passes := func(filter []string, value string) bool {
		return len(filter) == 0 || slices.ContainsFunc(filter, func(wanted string) bool {
			return strings.EqualFold(strings.TrimSpace(wanted), value)
		})
	}
	response := request.ResponseKind().(*kmsg.ListGroupsResponse)
	groups, err := h.Groups.List()
	response.ErrorCode = wire.Code(err)
	seesAll := r.Session.May(security.Describe, security.Cluster)
	for _, group := range groups {
		if !seesAll && !r.Session.May(security.Describe, security.Group(group.ID)) {
			continue
		}
		if passes(request.StatesFilter, string(group.State)) && passes(request.TypesFilter, group.Type) {
			response.Groups = append(response.Groups, kmsg.ListGroupsResponseGroup{
				Group: group.ID, ProtocolType: group.ProtocolType, GroupState: string(group.State), GroupType: group.Type,
			})
		}
	}
	r.Reply(response)
}
