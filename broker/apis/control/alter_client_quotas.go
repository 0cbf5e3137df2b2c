package control

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// AlterClientQuotas sets and removes quotas, and keeps those that it does not name.
func (h *Admin) AlterClientQuotas(c Caller, request *kmsg.AlterClientQuotasRequest) {
	var alterations []alteration
	for i := range request.Entries {
		asked := &request.Entries[i]
		asked.Entity = fields.DistinctBy(asked.Entity, spell)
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
	h.alter(alterations, request.ValidateOnly, func(errs []error) {
		response := request.ResponseKind().(*kmsg.AlterClientQuotasResponse)
		answered := fields.Seen[string]{}
		for i, asked := range request.Entries {
			if answered.Again(spellAll(asked.Entity)) {
				continue
			}
			result := kmsg.AlterClientQuotasResponseEntry{ErrorCode: wire.Code(errs[i]), ErrorMessage: wire.Message(errs[i])}
			for _, part := range asked.Entity {
				result.Entity = append(result.Entity, kmsg.AlterClientQuotasResponseEntryEntity(part))
			}
			response.Entries = append(response.Entries, result)
		}
		c.Reply(response)
	})
}

// spell gives each part of an entity a text of its own, to find repeats by.
func spell(part kmsg.AlterClientQuotasRequestEntryEntity) string {
	return fmt.Sprintf("%q %t %q;", part.Type, part.Name == nil, fields.Text(part.Name))
}

func spellAll(entity []kmsg.AlterClientQuotasRequestEntryEntity) string {
	var text strings.Builder
	for _, part := range entity {
		text.WriteString(spell(part))
	}
	return text.String()
}

func quotaResource(parts []kmsg.AlterClientQuotasRequestEntryEntity) (metadata.Resource, error) {
	entity := fields.Entity{}
	for _, part := range parts {
		entity[part.Type] = part.Name
	}
	if len(entity) < len(parts) {
		return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "An entity may name one user and one client-id.")
	}
	return entity.Resource()
}
