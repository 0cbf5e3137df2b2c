package consumergroups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

func (t *tool) checkDelete() error {
	if t.given("topic") {
		return usagef("The consumer does not support topic-specific offset deletion from a consumer group.")
	}
	return t.checkGroupsChosen("delete")
}

func (t *tool) delete(ctx context.Context) error {
	names, err := t.chosenGroups(ctx)
	if err != nil {
		return err
	}
	var deleted, failures []string
	for _, name := range names {
		_, err := cli.AwaitCoordinator(ctx, t.client, func() (kadm.DeleteGroupResponse, error) { return t.admin.DeleteGroup(ctx, name) })
		if err == nil {
			deleted = append(deleted, "'"+events.Text(name)+"'")
			continue
		}
		failures = append(failures, fmt.Sprintf("* Group '%s' could not be deleted due to: %s%s",
			events.Text(name), cli.Exception(err, ""), t.groupHint(ctx, name, err)))
	}
	if len(failures) == 0 {
		fmt.Fprintf(t.out, "Deletion of requested consumer groups (%s) was successful.\n", strings.Join(deleted, ", "))
		return nil
	}
	t.printError("Deletion of some consumer groups failed:\n%s", strings.Join(failures, "\n"))
	if len(deleted) > 0 {
		fmt.Fprintf(t.out, "\nThese consumer groups were deleted successfully: %s\n", strings.Join(deleted, ", "))
	}
	return nil
}

func (t *tool) groupHint(ctx context.Context, name string, err error) string {
	if !errors.Is(err, kerr.GroupIDNotFound) {
		return ""
	}
	return cli.GroupHint(ctx, t.client, name)
}

func (t *tool) checkDeleteOffsets() error {
	if len(t.groups) != 1 || len(t.topics) == 0 {
		return usagef("Option [delete-offsets] takes the following options: [group], [topic]")
	}
	return nil
}

func (t *tool) deleteOffsets(ctx context.Context) error {
	partitions, unknown, err := t.namedPartitions(ctx)
	if err != nil {
		return err
	}
	var set kadm.TopicsSet
	for _, p := range partitions {
		set.Add(p.Topic, p.Partition)
	}
	responses, refusal := cli.AwaitCoordinator(ctx, t.client, func() (kadm.DeleteOffsetsResponses, error) {
		return t.admin.DeleteOffsets(ctx, t.groups[0], set)
	})

	var rows [][]string
	failed := len(unknown) > 0
	for _, topic := range unknown {
		rows = append(rows, []string{topic, missing, "Error: " + cli.Exception(t.unknownTopic(ctx, topic), "")})
	}
	for _, p := range partitions {
		status := "Successful"
		if err := cmp.Or(refusal, responses[p.Topic][p.Partition]); err != nil {
			status, failed = "Error: "+cli.Exception(err, ""), true
		}
		rows = append(rows, []string{p.Topic, number(p.Partition), status})
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })

	switch {
	case refusal != nil:
		t.printError("%s%s", cli.Message(refusal, ""), t.groupHint(ctx, t.groups[0], refusal))
	case failed:
		t.printError("Encountered some partition-level error, see the follow-up details.")
	default:
		fmt.Fprintf(t.out, "Request succeeded for deleting offsets from group %s.\n", t.groups[0])
	}
	fmt.Fprintln(t.out)
	printTable(t.out, []column{growing("TOPIC", 15), fixed("PARTITION", 10), fixed("STATUS", 15)}, rows)
	return nil
}
