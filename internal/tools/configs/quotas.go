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

// quotaTypes are the protocol's names for the kinds of entity.
var quotaTypes = map[string]string{clients: "client-id", users: "user"}

// kafkaQuotas are the names that Kafka's tool lets through to the broker.
var kafkaQuotas = []string{"producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"}

func (t *tool) quotas(ctx context.Context) ([]kmsg.DescribeClientQuotasResponseEntry, error) {
	request := &kmsg.DescribeClientQuotasRequest{Strict: true}
	for _, e := range t.entities {
		component := kmsg.DescribeClientQuotasRequestComponent{EntityType: quotaTypes[e.kind], MatchType: kmsg.QuotasMatchTypeAny}
		if e.isDefault {
			component.MatchType = kmsg.QuotasMatchTypeDefault
		} else if e.name != "" {
			component.MatchType, component.Match = kmsg.QuotasMatchTypeExact, &e.name
		}
		request.Components = append(request.Components, component)
	}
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
		var values []string
		for _, quota := range entry.Values {
			values = append(values, quota.Key+"="+javaDouble(quota.Value))
		}
		slices.Sort(values)
		lines = append(lines, fmt.Sprintf("Quota configs for %s are %s\n", whose(entry.Entity), strings.Join(values, ", ")))
	}
	slices.Sort(lines)
	fmt.Fprint(t.out, strings.Join(lines, ""))
	return err
}

// whose names a quota's user, and then its client id.
func whose(entity []kmsg.DescribeClientQuotasResponseEntryEntity) string {
	var parts []string
	for _, part := range entity {
		kind, place := part.Type, len(parts)
		if kind == quotaTypes[users] {
			kind, place = "user-principal", 0
		}
		who := "the default " + kind
		if part.Name != nil {
			who = kind + " '" + events.Text(*part.Name) + "'"
		}
		parts = slices.Insert(parts, place, who)
	}
	return strings.Join(parts, ", ")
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
	var entry kmsg.AlterClientQuotasRequestEntry
	for _, e := range t.entities {
		part := kmsg.AlterClientQuotasRequestEntryEntity{Type: quotaTypes[e.kind]}
		if !e.isDefault {
			part.Name = &e.name
		}
		entry.Entity = append(entry.Entity, part)
	}
	allowed := "quota"
	if t.isUserAlone() {
		allowed = "quota and SCRAM credential"
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(kafkaQuotas, name) {
			return fmt.Errorf("Only %s configs can be added for '%s' using --bootstrap-server. Unexpected config names: %s", allowed, t.kind, name)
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
