package configs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/internal/cli"
)

func (t *tool) alter(ctx context.Context) error {
	settings, err := t.settingsToAdd()
	if err != nil {
		return err
	}
	for i, name := range t.remove {
		t.remove[i] = strings.TrimSpace(name)
	}
	switch {
	case t.changesCredentials(settings):
		err = t.alterCredentials(ctx, settings)
	case t.hasQuotas():
		err = t.alterQuotas(ctx, settings)
	default:
		err = t.alterSettings(ctx, settings)
	}
	switch {
	case err != nil:
		return err
	case t.isDefault:
		fmt.Fprintf(t.out, "Completed updating default config for %s in the cluster.\n", t.kind)
	default:
		fmt.Fprintf(t.out, "Completed updating config for %s %s.\n", t.singular(), t.name)
	}
	return nil
}

func (t *tool) alterSettings(ctx context.Context, settings map[string]string) error {
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: t.resourceType(), ResourceName: t.name}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{
			Name: name, Op: kmsg.IncrementalAlterConfigOpSet, Value: new(settings[name]),
		})
	}
	for _, name := range t.remove {
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Op: kmsg.IncrementalAlterConfigOpDelete})
	}
	request := &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{resource}}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Resources {
		err = errors.Join(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	return err
}

// firstPair is name=value or name=[a,b], and the comma after it.
var firstPair = regexp.MustCompile(`^\s*([^=,\s]+)\s*=\s*(?:\[([^\]]*)\]\s*|([^,\[\]]*))(?:,\s*|$)`)

func (t *tool) settingsToAdd() (map[string]string, error) {
	settings := map[string]string{}
	if t.addFile != "" {
		properties, err := config.ReadProperties(t.addFile)
		if err != nil {
			return nil, err
		}
		for _, property := range properties {
			settings[property.Name] = strings.TrimSpace(property.Value)
		}
	}
	for _, rest := range t.add {
		for more := true; more; more = rest != "" {
			pair := firstPair.FindStringSubmatch(rest)
			if pair == nil {
				//nolint:staticcheck // Kafka's words
				return nil, errors.New(`Invalid entity config: all configs to be added must be in the format "key=val" or  "key=[val1,val2]" to group values which contain commas.`)
			}
			settings[pair[1]], rest = strings.TrimSpace(pair[2]+pair[3]), rest[len(pair[0]):]
		}
	}
	return settings, nil
}
