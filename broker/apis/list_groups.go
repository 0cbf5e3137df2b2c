package apis

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

// classic is Kafka's name for the one group protocol that this broker speaks.
const classic = "classic"

// listGroups names the groups that this broker coordinates.
//
// Version 4 adds their states and a filter by state, and 5 the same for types.
func (s *Server) listGroups(c *call, request *kmsg.ListGroupsRequest) {
	passes := func(filter []string, value string) bool {
		return len(filter) == 0 || slices.ContainsFunc(filter, func(wanted string) bool {
			return strings.EqualFold(strings.TrimSpace(wanted), value)
		})
	}
	response := request.ResponseKind().(*kmsg.ListGroupsResponse)
	groups, err := s.Groups.List()
	response.ErrorCode = wire.Code(err)
	for _, group := range groups {
		if passes(request.StatesFilter, string(group.State)) && passes(request.TypesFilter, classic) {
			response.Groups = append(response.Groups, kmsg.ListGroupsResponseGroup{
				Group: group.ID, ProtocolType: group.ProtocolType, GroupState: string(group.State), GroupType: classic,
			})
		}
	}
	c.reply(response)
}
