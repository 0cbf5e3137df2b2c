package apis

import (
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// describeConfigs gives each setting's value and the level that it came from.
//
// Version 1 added that source and the synonyms, and 3 the type and the meaning.
func (s *Server) describeConfigs(c *call, request *kmsg.DescribeConfigsRequest) {
	response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
	image := s.Image()
	described := map[metadata.Resource]bool{}
	for _, asked := range request.Resources {
		resource, err := configResource(image, asked.ResourceType, asked.ResourceName)
		// Only a broker itself knows what its file says.
		if err == nil && resource.Kind == metadata.BrokerResource && !resource.Default && resource.Name != strconv.Itoa(int(s.Config.NodeID)) {
			err = wire.Errorf(kerr.InvalidRequest, "Unexpected broker id, expected %d or empty string, but received %s", s.Config.NodeID, resource.Name)
		}
		result := kmsg.DescribeConfigsResponseResource{
			ResourceType: asked.ResourceType, ResourceName: asked.ResourceName, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err),
		}
		if err == nil {
			// Or a small request that repeats one name could demand gigabytes.
			if described[resource] {
				continue
			}
			described[resource] = true
			for _, entry := range s.Config.Describe(image, resource) {
				if len(asked.ConfigNames) == 0 || slices.Contains(asked.ConfigNames, entry.Name) {
					result.Configs = append(result.Configs, describedEntry(request, entry))
				}
			}
		}
		response.Resources = append(response.Resources, result)
	}
	c.reply(response)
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
	return described
}

// configResource finds what a request names. A broker with no name is all of them.
func configResource(image *metadata.Image, kind kmsg.ConfigResourceType, name string) (metadata.Resource, error) {
	switch kind {
	case kmsg.ConfigResourceTypeTopic:
		err := config.CheckTopicName(name)
		if err == nil && image.Topics[name] == nil {
			err = wire.Errorf(kerr.UnknownTopicOrPartition, "The topic '%s' does not exist.", name)
		}
		return metadata.Resource{Kind: metadata.TopicResource, Name: name}, err
	case kmsg.ConfigResourceTypeBroker:
		if name == "" {
			return metadata.Resource{Kind: metadata.BrokerResource, Default: true}, nil
		}
		id, err := strconv.ParseInt(name, 10, 32)
		if _, registered := image.Brokers[int32(id)]; err != nil || !registered {
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "No broker has the id %s", name)
		}
		return metadata.Resource{Kind: metadata.BrokerResource, Name: strconv.Itoa(int(id))}, nil
	}
	return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Unsupported resource type: %v. Topics and brokers have settings here", kind)
}
