package admin

import (
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DescribeClientQuotas lists the quotas that match every part of a filter.
func (h *Handlers) DescribeClientQuotas(r *threads.Request, request *kmsg.DescribeClientQuotasRequest) {
	response := request.ResponseKind().(*kmsg.DescribeClientQuotasResponse)
	if err := checkQuotaFilter(request.Components); err != nil {
		response.ErrorCode, response.ErrorMessage = wire.Code(err), wire.Message(err)
		r.Reply(response)
		return
	}
	response.ErrorMessage = new("")
	response.Entries = []kmsg.DescribeClientQuotasResponseEntry{} // null would mean an error
	for resource, quotas := range h.Image().Configs {
		entity := fields.EntityOf(resource)
		if entity == nil || !matchesQuotaFilter(request, entity) {
			continue
		}
		var entry kmsg.DescribeClientQuotasResponseEntry
		for _, kind := range slices.Sorted(maps.Keys(entity)) {
			entry.Entity = append(entry.Entity, kmsg.DescribeClientQuotasResponseEntryEntity{Type: kind, Name: entity[kind]})
		}
		for _, name := range slices.Sorted(maps.Keys(quotas)) {
			rate, _ := strconv.ParseFloat(quotas[name], 64) // checked before it was committed
			entry.Values = append(entry.Values, kmsg.DescribeClientQuotasResponseEntryValue{Key: name, Value: rate})
		}
		response.Entries = append(response.Entries, entry)
	}
	r.Reply(response)
}

func checkQuotaFilter(components []kmsg.DescribeClientQuotasRequestComponent) error {
	types := fields.Seen[string]{}
	for _, part := range components {
		switch {
		case part.EntityType == "":
			return wire.Errorf(kerr.InvalidRequest, "A part of the filter has no entity type.")
		case types.Again(part.EntityType):
			return wire.Errorf(kerr.InvalidRequest, "The filter names the entity type %s more than once.", part.EntityType)
		case !slices.Contains([]string{fields.ClientIDEntity, fields.UserEntity, "ip"}, part.EntityType):
			return wire.Errorf(kerr.UnsupportedVersion, "Unsupported entity type %s", part.EntityType)
		case part.MatchType < kmsg.QuotasMatchTypeExact || part.MatchType > kmsg.QuotasMatchTypeAny:
			return wire.Errorf(kerr.InvalidRequest, "There is no match type %d.", part.MatchType)
		case (part.MatchType == kmsg.QuotasMatchTypeExact) != (part.Match != nil):
			return wire.Errorf(kerr.InvalidRequest, "An exact match needs a name, and no other kind of match takes one.")
		}
	}
	if types["ip"] && len(types) > 1 {
		return wire.Errorf(kerr.InvalidRequest, "A filter by ip cannot also filter by user or client-id.")
	}
	return nil
}

func matchesQuotaFilter(request *kmsg.DescribeClientQuotasRequest, entity fields.Entity) bool {
	for _, part := range request.Components {
		name, has := entity[part.EntityType]
		matches := part.MatchType == kmsg.QuotasMatchTypeAny ||
			part.MatchType == kmsg.QuotasMatchTypeDefault && name == nil ||
			part.MatchType == kmsg.QuotasMatchTypeExact && name != nil && *name == *part.Match
		if !has || !matches {
			return false
		}
	}
	// A strict filter must mention everything that an entity is named by.
	return len(request.Components) == len(entity) || !request.Strict
}
