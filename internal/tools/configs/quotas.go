package configs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

const clientID = "client-id"

// kafkaQuotas are the names that Kafka's tool lets through to the broker.
var kafkaQuotas = []string{"producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"}

func (t *tool) quotas(ctx context.Context) ([]kmsg.DescribeClientQuotasResponseEntry, error) {
	component := kmsg.DescribeClientQuotasRequestComponent{EntityType: clientID, MatchType: kmsg.QuotasMatchTypeAny}
	if t.isDefault {
		component.MatchType = kmsg.QuotasMatchTypeDefault
	} else if t.name != "" {
		component.MatchType, component.Match = kmsg.QuotasMatchTypeExact, &t.name
	}
	request := &kmsg.DescribeClientQuotasRequest{Components: []kmsg.DescribeClientQuotasRequestComponent{component}, Strict: true}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	return response.Entries, cli.Refusal(response.ErrorCode, response.ErrorMessage)
}

func (t *tool) describeQuotas(ctx context.Context) error {
	entries, err := t.quotas(ctx)
	var lines []string
	for _, entry := range entries {
		who := "the default client-id"
		if name := entry.Entity[0].Name; name != nil {
			who = "client-id '" + events.Text(*name) + "'"
		}
		var values []string
		for _, quota := range entry.Values {
			values = append(values, quota.Key+"="+javaDouble(quota.Value))
		}
		slices.Sort(values)
		lines = append(lines, fmt.Sprintf("Quota configs for %s are %s\n", who, strings.Join(values, ", ")))
	}
	slices.Sort(lines)
	fmt.Fprint(t.out, strings.Join(lines, ""))
	return err
}

// javaDouble prints a positive number as Java does: 1024.0, and 2.0E7.
func javaDouble(number float64) string {
	digits, exponent := strconv.FormatFloat(number, 'f', -1, 64), ""
	if number >= 1e7 {
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(number, 'E', -1, 64), "E+")
		exponent = "E" + strings.TrimPrefix(exponent, "0")
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}

//nolint:staticcheck // Kafka's words
func (t *tool) alterQuotas(ctx context.Context, settings map[string]string) error {
	entry := kmsg.AlterClientQuotasRequestEntry{Entity: []kmsg.AlterClientQuotasRequestEntryEntity{{Type: clientID}}}
	if !t.isDefault {
		entry.Entity[0].Name = &t.name
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(kafkaQuotas, name) {
			return fmt.Errorf("Only quota configs can be added for 'clients' using --bootstrap-server. Unexpected config names: %s", name)
		}
		value, err := strconv.ParseFloat(settings[name], 64)
		if err != nil {
			return fmt.Errorf("Cannot parse quota configuration value for %s: %s", name, settings[name])
		}
		entry.Ops = append(entry.Ops, kmsg.AlterClientQuotasRequestEntryOp{Key: name, Value: value})
	}
	current, err := t.quotas(ctx)
	if err != nil {
		return err
	}
	for _, name := range t.remove {
		if len(current) == 0 || !slices.ContainsFunc(current[0].Values, func(v kmsg.DescribeClientQuotasResponseEntryValue) bool { return v.Key == name }) {
			return fmt.Errorf("Invalid config(s): %s", name)
		}
		entry.Ops = append(entry.Ops, kmsg.AlterClientQuotasRequestEntryOp{Key: name, Remove: true})
	}
	response, err := (&kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{entry}}).RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Entries {
		err = errors.Join(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	return err
}
