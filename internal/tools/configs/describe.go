package configs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

func (t *tool) describe(ctx context.Context) error {
	if t.hasQuotas() {
		if err := t.describeQuotas(ctx); err != nil {
			return err
		}
		return t.describeCredentials(ctx)
	}
	names, err := t.existing(ctx)
	switch {
	case err != nil:
		return err
	case t.isDefault:
		names = []string{""}
	case t.name == "" && t.kind == brokers:
		names = append(names, "")
	case t.name == "":
	case slices.Contains(names, t.name):
		names = []string{t.name}
	default:
		fmt.Fprintf(t.out, "The %s '%s' doesn't exist and doesn't have dynamic config.\n", t.singular(), t.name)
		if hint := cli.DidYouMean(t.name, names); hint != "" && t.kind == topics {
			fmt.Fprintln(t.errOut, strings.TrimSpace(hint))
		}
		return nil
	}
	for _, name := range names {
		if err := t.describeOne(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// existing lists the topics, or the live brokers.
func (t *tool) existing(ctx context.Context) ([]string, error) {
	if t.kind == groups {
		return t.existingGroups(ctx)
	}
	cluster, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for _, topic := range cluster.Topics {
		names[topics] = append(names[topics], *topic.Topic)
	}
	for _, broker := range cluster.Brokers {
		names[brokers] = append(names[brokers], strconv.Itoa(int(broker.NodeID)))
	}
	slices.Sort(names[t.kind])
	return names[t.kind], nil
}

// existingGroups lists the groups, and the names that have settings though no group has them yet.
func (t *tool) existingGroups(ctx context.Context) (names []string, err error) {
	listed, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	request := kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{int8(kmsg.ConfigResourceTypeGroupConfig)}}
	configured, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	for _, group := range listed.Groups {
		names = append(names, group.Group)
	}
	for _, resource := range configured.ConfigResources {
		names = append(names, resource.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), cmp.Or(cli.Refusal(listed.ErrorCode, nil), cli.Refusal(configured.ErrorCode, nil))
}

func (t *tool) resourceType() kmsg.ConfigResourceType {
	return map[string]kmsg.ConfigResourceType{
		topics: kmsg.ConfigResourceTypeTopic, brokers: kmsg.ConfigResourceTypeBroker, groups: kmsg.ConfigResourceTypeGroupConfig,
	}[t.kind]
}

// describeOne prints a topic, a group, a broker, or with no name the brokers' defaults.
func (t *tool) describeOne(ctx context.Context, name string) error {
	request := &kmsg.DescribeConfigsRequest{
		Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: t.resourceType(), ResourceName: name}}, IncludeSynonyms: true,
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	heading, own := fmt.Sprintf("Dynamic configs for %s %s are:", t.singular(), events.Text(name)), kmsg.ConfigSourceDynamicTopicConfig
	if t.kind == brokers {
		own = kmsg.ConfigSourceDynamicBrokerConfig
	}
	if t.kind == groups {
		own = kmsg.ConfigSourceGroupConfig
	}
	if name == "" {
		heading, own = "Default configs for brokers in the cluster are:", kmsg.ConfigSourceDynamicDefaultBrokerConfig
	} else if t.all {
		heading = strings.Replace(heading, "Dynamic", "All", 1)
	}
	for _, resource := range response.Resources {
		if err := cli.Refusal(resource.ErrorCode, resource.ErrorMessage); err != nil {
			return err
		}
		fmt.Fprintln(t.out, heading)
		slices.SortFunc(resource.Configs, func(a, b kmsg.DescribeConfigsResponseResourceConfig) int { return strings.Compare(a.Name, b.Name) })
		for _, entry := range resource.Configs {
			if !t.all && entry.Source != own {
				continue
			}
			var synonyms []string
			for _, synonym := range entry.ConfigSynonyms {
				synonyms = append(synonyms, fmt.Sprintf("%s:%s=%s", sourceName(synonym.Source), synonym.Name, orNull(synonym.Value)))
			}
			fmt.Fprintf(t.out, "  %s=%s sensitive=%t synonyms={%s}\n", entry.Name, orNull(entry.Value), entry.IsSensitive, strings.Join(synonyms, ", "))
		}
	}
	return nil
}

func orNull(value *string) string {
	if value == nil {
		return "null"
	}
	return *value
}

func sourceName(source kmsg.ConfigSource) string {
	if source == kmsg.ConfigSourceGroupConfig {
		return "DYNAMIC_GROUP_CONFIG"
	}
	return source.String()
}
