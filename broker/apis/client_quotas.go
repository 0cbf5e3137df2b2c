package apis

import (
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Kafka also keeps quotas for a user or an IP address. Here they are kept for a
// client id only, as that resource's settings, and a null name is the default.
const clientIDEntity = "client-id"

// describeClientQuotas lists the quotas that match every part of a filter.
func (s *Server) describeClientQuotas(c *call, request *kmsg.DescribeClientQuotasRequest) {
	response := request.ResponseKind().(*kmsg.DescribeClientQuotasResponse)
	if err := checkQuotaFilter(request.Components); err != nil {
		response.ErrorCode, response.ErrorMessage = wire.Code(err), wire.Message(err)
		c.reply(response)
		return
	}
	response.Entries = []kmsg.DescribeClientQuotasResponseEntry{} // null would mean an error
	for resource, quotas := range s.Image().Configs {
		if resource.Kind != metadata.ClientResource || !matchesQuotaFilter(request, resource) {
			continue
		}
		entry := kmsg.DescribeClientQuotasResponseEntry{Entity: []kmsg.DescribeClientQuotasResponseEntryEntity{{Type: clientIDEntity}}}
		if !resource.Default {
			entry.Entity[0].Name = &resource.Name
		}
		for _, name := range slices.Sorted(maps.Keys(quotas)) {
			rate, _ := strconv.ParseFloat(quotas[name], 64) // checked before it was committed
			entry.Values = append(entry.Values, kmsg.DescribeClientQuotasResponseEntryValue{Key: name, Value: rate})
		}
		response.Entries = append(response.Entries, entry)
	}
	c.reply(response)
}

func checkQuotaFilter(components []kmsg.DescribeClientQuotasRequestComponent) error {
	for _, part := range components {
		if !slices.Contains([]string{clientIDEntity, "user", "ip"}, part.EntityType) {
			return wire.Errorf(kerr.UnsupportedVersion, "Unsupported entity type %s", part.EntityType)
		}
		if (part.MatchType == kmsg.QuotasMatchTypeExact) != (part.Match != nil) {
			return wire.Errorf(kerr.InvalidRequest, "An exact match needs a name, and no other kind of match takes one.")
		}
	}
	return nil
}

func matchesQuotaFilter(request *kmsg.DescribeClientQuotasRequest, client metadata.Resource) bool {
	for _, part := range request.Components {
		matches := part.MatchType == kmsg.QuotasMatchTypeAny ||
			part.MatchType == kmsg.QuotasMatchTypeDefault && client.Default ||
			part.MatchType == kmsg.QuotasMatchTypeExact && !client.Default && client.Name == *part.Match
		if part.EntityType != clientIDEntity || !matches {
			return false
		}
	}
	// A strict filter must mention everything that an entity is named by.
	return len(request.Components) > 0 || !request.Strict
}

// alterClientQuotas sets and removes quotas, and keeps those that it does not name.
func (s *Server) alterClientQuotas(c *call, request *kmsg.AlterClientQuotasRequest) {
	var alterations []alteration
	for _, asked := range request.Entries {
		a := alteration{find: func(*metadata.Image) (metadata.Resource, error) { return quotaResource(asked.Entity) }}
		for _, op := range asked.Ops {
			change := config.Change{Name: op.Key, Op: kmsg.IncrementalAlterConfigOpDelete}
			if !op.Remove {
				change.Op, change.Value = kmsg.IncrementalAlterConfigOpSet, new(strconv.FormatFloat(op.Value, 'f', -1, 64))
			}
			a.changes = append(a.changes, change)
		}
		alterations = append(alterations, a)
	}
	s.alter(alterations, request.ValidateOnly, func(errs []error) {
		response := request.ResponseKind().(*kmsg.AlterClientQuotasResponse)
		for i, asked := range request.Entries {
			result := kmsg.AlterClientQuotasResponseEntry{ErrorCode: wire.Code(errs[i]), ErrorMessage: wire.Message(errs[i])}
			for _, part := range asked.Entity {
				result.Entity = append(result.Entity, kmsg.AlterClientQuotasResponseEntryEntity(part))
			}
			response.Entries = append(response.Entries, result)
		}
		c.reply(response)
	})
}

func quotaResource(entity []kmsg.AlterClientQuotasRequestEntryEntity) (metadata.Resource, error) {
	switch {
	case len(entity) != 1 || entity[0].Type != clientIDEntity:
		return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "This broker keeps quotas for a client-id only, not for a user or an ip.")
	case entity[0].Name == nil:
		return metadata.Resource{Kind: metadata.ClientResource, Default: true}, nil
	case *entity[0].Name == "":
		return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Empty client-id not supported")
	}
	return metadata.Resource{Kind: metadata.ClientResource, Name: *entity[0].Name}, nil
}
