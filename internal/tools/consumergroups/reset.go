package consumergroups

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// move is one line of a reset: a group's new offset in one partition.
type move struct {
	group string
	partition
	offset int64
}

func (t *tool) checkReset() error {
	chosen := t.among(scenarios...)
	switch {
	case t.given("dry-run") && t.given("execute"):
		return usagef("Option [reset-offsets] only accepts one of [execute] and [dry-run]")
	case len(chosen) == 0:
		return usagef("Option '[reset-offsets]' requires one of the following scenarios: [[%s]]", strings.Join(scenarios, "], ["))
	case len(chosen) > 1:
		return clash(chosen[0], chosen[1])
	case len(t.among("topic", "all-topics", "from-file")) == 0:
		return usagef("One of the reset scopes should be defined: --all-topics, --topic.")
	case t.given("topic") && t.given("all-topics"):
		return clash("topic", "all-topics")
	}
	if err := t.checkGroupsChosen("reset-offsets"); err != nil {
		return err
	}
	if !t.given("dry-run") && !t.given("execute") {
		fmt.Fprintln(t.errOut, "WARN: No action will be performed as the --execute option is missing.")
	}
	return t.target.parse(chosen[0], t.groups)
}

// reset is an ordinary commit from outside the group, which is why the
// coordinator accepts it only while the group has no members.
func (t *tool) reset(ctx context.Context) error {
	names, err := t.chosenGroups(ctx)
	if err != nil {
		return err
	}
	var all []move
	for _, name := range names {
		g, err := t.describeGroup(ctx, name)
		if err != nil {
			return err
		}
		if g.State != "Empty" && g.State != "Dead" {
			t.printError("Assignments can only be reset if the group '%s' is inactive, but the current state is %s.", events.Text(name), g.State)
			continue
		}
		if g.State == "Dead" {
			cli.Log(t.errOut, "WARN", "Group %s does not exist yet.%s", name, cli.GroupHint(ctx, t.client, name))
		}
		moves, err := t.plan(ctx, name)
		if err == nil && t.given("execute") && len(moves) > 0 {
			var offsets kadm.Offsets
			for _, m := range moves {
				offsets.AddOffset(m.Topic, m.Partition, m.offset, -1)
			}
			err = t.admin.CommitAllOffsets(ctx, name, offsets)
		}
		if err != nil {
			return err
		}
		all = append(all, moves...)
	}
	t.printMoves(all)
	return nil
}

func (t *tool) printMoves(moves []move) {
	if t.given("export") {
		fmt.Fprintln(t.out, formatPlan(moves, len(t.groups) != 1))
		return
	}
	var rows [][]string
	for _, m := range moves {
		rows = append(rows, []string{m.group, m.Topic, number(m.Partition), number(m.offset)})
	}
	fmt.Fprintln(t.out)
	printTable(t.out, []column{growing("GROUP", 15), growing("TOPIC", 15), fixed("PARTITION", 10), fixed("NEW-OFFSET", 0)}, rows)
}

// plan works out all of a group's new offsets before any is committed.
func (t *tool) plan(ctx context.Context, name string) ([]move, error) {
	commits, err := t.commits(ctx, name)
	if err != nil {
		return nil, err
	}
	partitions, err := t.partitionsToReset(ctx, name, commits)
	if err != nil {
		return nil, err
	}
	starts, startErr := t.logOffsets(ctx, partitions, earliest)
	ends, endErr := t.logOffsets(ctx, partitions, latest)
	var atTime map[partition]int64
	if t.target.byTime() {
		atTime, err = t.logOffsets(ctx, partitions, max(t.target.time.UnixMilli(), 0))
	}
	if err := errors.Join(startErr, endErr, err); err != nil {
		return nil, err
	}

	var moves []move
	for _, p := range partitions {
		start, hasStart := starts[p]
		end, hasEnd := ends[p]
		found, hasFound := atTime[p]
		if !hasStart || !hasEnd || t.target.byTime() && !hasFound {
			return nil, t.explainUnreachable(ctx, p)
		}
		commit, committed := commits[p]
		offset := end
		switch t.target.scenario {
		case "to-earliest":
			offset = start
		case "to-current":
			if committed {
				offset = commit.At
			}
		case "to-offset":
			offset = t.clamp(p, t.target.number, start, end)
		case "from-file":
			offset = t.clamp(p, t.target.file[name][p], start, end)
		case "shift-by":
			if !committed {
				return nil, usagef("Cannot shift offset for partition %s since there is no current committed offset", p)
			}
			offset = t.clamp(p, commit.At+min(t.target.number, math.MaxInt64-commit.At), start, end)
		case "to-datetime", "by-duration":
			if found >= 0 {
				offset = found
			} else if !t.given("export") { // the line would spoil the file
				fmt.Fprintf(t.out, "\nWarn: Partition %d from topic %s is empty. Falling back to latest known offset.\n", p.Partition, p.Topic)
			}
		}
		moves = append(moves, move{name, p, offset})
	}
	return moves, nil
}

func (t *tool) partitionsToReset(ctx context.Context, name string, commits map[partition]kadm.Offset) ([]partition, error) {
	switch {
	case t.given("from-file"):
		if t.target.file[name] == nil {
			t.printError("No reset plan for group %s found.", events.Text(name))
		}
		return slices.SortedFunc(maps.Keys(t.target.file[name]), partition.Compare), nil
	case t.given("all-topics"):
		return slices.SortedFunc(maps.Keys(commits), partition.Compare), nil
	}
	partitions, unknown, err := t.namedPartitions(ctx)
	if len(unknown) > 0 {
		return nil, t.unknownTopic(ctx, unknown[0])
	}
	return partitions, err
}

//nolint:staticcheck // Kafka's words
func (t *tool) explainUnreachable(ctx context.Context, p partition) error {
	topics, err := t.admin.ListTopicsWithInternal(ctx, p.Topic)
	if err != nil {
		return err
	}
	if _, exists := topics[p.Topic].Partitions[p.Partition]; !exists {
		return fmt.Errorf("The partitions %q do not exist", p.String())
	}
	return fmt.Errorf("The partitions %q have no leader", p.String())
}

// clamp keeps an offset inside the log. Outside it, auto.offset.reset would decide.
func (t *tool) clamp(p partition, offset, start, end int64) int64 {
	const warning = "New offset (%d) is %s offset for topic partition %s. Value will be set to %d."
	if offset > end {
		cli.Log(t.errOut, "WARN", warning, offset, "higher than latest", p, end)
	} else if offset < start {
		cli.Log(t.errOut, "WARN", warning, offset, "lower than earliest", p, start)
	}
	return min(max(offset, start), end)
}
