package admin

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DescribeConfigs gives each setting's value and the level that it came from.
//
// Version 1 added that source and the synonyms, and 3 the type and the meaning.
func (h *Handlers) DescribeConfigs(r *threads.Request, request *kmsg.DescribeConfigsRequest) {
	response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
	image := h.Image()
	described := fields.Seen[metadata.Resource]{}
	for _, asked := range request.Resources {
		resource, err := h.resourceToDescribe(image, asked)
		refused := r.Session.Authorize(security.DescribeConfigs, security.OwnerOfSettings(asked.ResourceType, asked.ResourceName))
		err = cmp.Or(refused, err)
		result := kmsg.DescribeConfigsResponseResource{
			ResourceType: asked.ResourceType, ResourceName: asked.ResourceName,
			ErrorCode: wire.Code(err), ErrorMessage: fields.MessageOrEmpty(err),
		}
		switch {
		case err != nil:
		case described.Again(resource):
			continue // or a small request that repeats one name could demand gigabytes
		case resource == ownLoggers:
			result.Configs = describeLoggers(asked.ConfigNames)
		default:
			for _, entry := range h.Config.Describe(image, resource) {
				if len(asked.ConfigNames) == 0 || slices.Contains(asked.ConfigNames, entry.Name) {
					result.Configs = append(result.Configs, describedEntry(request, entry))
				}
			}
		}
		response.Resources = append(response.Resources, result)
	}
	r.Reply(response)
}

// ownLoggers stands for this broker's loggers, which the metadata knows nothing of.
var ownLoggers = metadata.Resource{Kind: "loggers"}

func (h *Handlers) resourceToDescribe(
	image *metadata.Image, asked kmsg.DescribeConfigsRequestResource,
) (metadata.Resource, error) {
	if asked.ResourceType == kmsg.ConfigResourceTypeBrokerLogger {
		return ownLoggers, h.checkLoggersOwner(asked.ResourceName)
	}
	resource, err := fields.ConfigResource(image, asked.ResourceType, asked.ResourceName)
	// Only a broker itself knows what its file says.
	oneBroker := err == nil && resource.Kind == metadata.BrokerResource && !resource.Default
	if oneBroker && resource.Name != strconv.Itoa(int(h.Config.NodeID)) {
		err = wire.Errorf(kerr.InvalidRequest,
			"Unexpected broker id, expected %d or empty string, but received %s", h.Config.NodeID, resource.Name)
	}
	return resource, err
}

func describedEntry(request *kmsg.DescribeConfigsRequest, entry config.Entry) kmsg.DescribeConfigsResponseResourceConfig {
	described := kmsg.DescribeConfigsResponseResourceConfig{
		Name: entry.Name, Value: entry.Value, Source: entry.Source, ReadOnly: entry.ReadOnly, ConfigType: entry.Type,
	}
	if request.IncludeDocumentation {
		described.Documentation = &entry.Meaning
	}
	if request.IncludeSynonyms {
		for _, synonym := range entry.Synonyms {
			described.ConfigSynonyms = append(described.ConfigSynonyms,
				kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{Name: synonym.Name, Value: &synonym.Value, Source: synonym.Source})
		}
	}
	if entry.Type == kmsg.ConfigTypePassword {
		described.IsSensitive = true
		described.Value = nil
		for i := range described.ConfigSynonyms {
			described.ConfigSynonyms[i].Value = nil
		}
	}
	return described
}
