//nolint:staticcheck // Kafka's messages begin with a capital
package reassign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cli"
)

func (t *tool) execute(ctx context.Context) error {
	wanted, err := readPlan(t.planFile)
	if err != nil {
		return err
	}
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	if len(moves) > 0 && !t.additional {
		return t.refuse("Cannot execute because there is an existing partition assignment.  Use --additional to override " +
			"this and create a new partition assignment in addition to the existing one. " +
			"The --additional flag can also be used to change the throttle by resubmitting the current reassignment.")
	}
	cluster, err := t.describe(ctx, wanted.topics())
	if err != nil {
		return err
	}
	folders := t.folders(ctx, cluster)
	var current plan
	for _, p := range wanted {
		if err := checkTargets(p, cluster.Brokers.NodeIDs(), folders); err != nil {
			return err
		}
		partition, exists := cluster.Topics[p.Topic].Partitions[*p.Partition]
		if !exists {
			return errors.New(cli.Exception(kerr.UnknownTopicOrPartition, "Unable to find partition: "+p.id().String()))
		}
		current = append(current, present(partition, folders))
	}
	fmt.Fprintf(t.out, "Current partition replica assignment\n\n%s\n\nSave this to use as the --reassignment-json-file option during rollback\n", current)

	if t.throttle >= 0 {
		if err := t.setThrottles(ctx, copiesFor(moves, current, wanted)); err != nil {
			return err
		}
	}
	refusals, err := t.alter(ctx, wanted)
	if err != nil {
		return err
	}
	if len(refusals) > 0 {
		return t.refuse("Error reassigning partition(s):\n" + strings.Join(refusals, "\n"))
	}
	fmt.Fprintf(t.out, "Successfully started partition reassignment%s for %s\n", plural(wanted), commas(wanted.ids()))
	return t.awaitFolders(ctx, wanted)
}

// checkTargets lets a saved rollback name each broker's only folder, since that asks for nothing more.
func checkTargets(p placement, live []int32, folders kadm.DescribedAllLogDirs) error {
	for i, broker := range p.Replicas {
		if !slices.Contains(live, broker) {
			return fmt.Errorf("Unknown broker id %d", broker)
		}
		if p.LogDirs != nil && p.LogDirs[i] != anyFolder && !slices.Equal(slices.Collect(maps.Keys(folders[broker])), p.LogDirs[i:i+1]) {
			return fmt.Errorf(`%s asks for %s on broker %d, and this tool cannot choose a folder: write "any" in log_dirs`, p.id(), p.LogDirs[i], broker)
		}
	}
	return nil
}

func (t *tool) cancel(ctx context.Context) error {
	wanted, err := readPlan(t.planFile)
	if err != nil {
		return err
	}
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	var active plan
	for _, p := range wanted {
		if _, moving := moves[p.id()]; moving {
			active = append(active, placement{Topic: p.Topic, Partition: p.Partition})
		}
	}
	if len(active) == 0 {
		fmt.Fprintln(t.out, "None of the specified partition reassignments are active.")
	} else if refusals, err := t.alter(ctx, active); err != nil {
		return err
	} else if len(refusals) > 0 {
		return t.refuse(fmt.Sprintf("Error cancelling partition reassignment%s for:\n%s", plural(refusals), strings.Join(refusals, "\n")))
	} else {
		fmt.Fprintf(t.out, "Successfully cancelled partition reassignment%s for: %s\n", plural(active), commas(active.ids()))
	}
	fmt.Fprintln(t.out, "None of the specified partition moves are active.")
	return t.clearThrottles(ctx, wanted)
}
