package consumergroups

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

func (t *tool) checkDescribe() error {
	if len(t.among("members", "offsets", "state")) > 1 {
		return usagef("Option [describe] takes at most one of these options: [members], [offsets], [state]")
	}
	if t.states.text != "" {
		return usagef("Option [describe] does not take a value for [state]")
	}
	return t.checkGroupsChosen("describe")
}

func (t *tool) describe(ctx context.Context) error {
	names, err := t.chosenGroups(ctx)
	if err != nil {
		return err
	}
	var groups []group
	for _, name := range names {
		g, err := t.describeGroup(ctx, name)
		if err != nil {
			return err
		}
		if g.State == "Dead" {
			return fmt.Errorf("%s: Group %s not found.%s", cli.ExceptionName(kerr.GroupIDNotFound), name, cli.GroupHint(ctx, t.client, name))
		}
		groups = append(groups, g)
	}
	for _, g := range groups {
		switch g.State {
		case "Stable":
		case "Empty":
			fmt.Fprintf(t.errOut, "\nConsumer group '%s' has no active members.\n", events.Text(g.Group))
		default:
			fmt.Fprintf(t.errOut, "\nWarning: Consumer group '%s' is rebalancing.\n", events.Text(g.Group))
		}
		switch {
		case t.given("members"):
			t.printMembers(g)
		case t.given("state"):
			t.printState(g)
		default:
			if err := t.printOffsets(ctx, g); err != nil {
				return err
			}
		}
	}
	return nil
}

// printOffsets joins three answers: who owns what, the commits, and where each
// log ends. No broker keeps the lag. It is the subtraction below.
func (t *tool) printOffsets(ctx context.Context, g group) error {
	commits, err := t.commits(ctx, g.Group)
	if err != nil {
		return err
	}
	members := slices.Clone(g.members)
	slices.SortStableFunc(members, func(a, b member) int { return len(b.assigned) - len(a.assigned) })
	var partitions []partition
	var owners [][]string
	unowned := maps.Clone(commits)
	for _, member := range members {
		for _, p := range member.assigned {
			partitions, owners = append(partitions, p), append(owners, []string{member.id, member.host, member.clientID})
			delete(unowned, p)
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(unowned), partition.Compare) {
		partitions, owners = append(partitions, p), append(owners, []string{missing, missing, missing})
	}
	ends, err := t.logOffsets(ctx, partitions, latest)
	if err != nil || len(partitions) == 0 {
		return err
	}

	var rows [][]string
	for i, p := range partitions {
		epoch, current, end, lag := missing, missing, missing, missing
		commit, committed := commits[p]
		if committed {
			epoch, current = number(commit.LeaderEpoch), number(commit.At)
		}
		if offset, known := ends[p]; known {
			if end = number(offset); committed {
				lag = strconv.FormatInt(offset-commit.At, 10)
			}
		}
		rows = append(rows, append([]string{g.Group, p.Topic, number(p.Partition), epoch, current, end, lag}, owners[i]...))
	}
	fmt.Fprintln(t.out)
	printTable(t.out, []column{
		growing("GROUP", 15), growing("TOPIC", 15), fixed("PARTITION", 10), fixed("LEADER-EPOCH", 15).when(t.given("verbose")),
		fixed("CURRENT-OFFSET", 15), fixed("LOG-END-OFFSET", 15), fixed("LAG", 15),
		growing("CONSUMER-ID", 15), growing("HOST", 15), fixed("CLIENT-ID", 0),
	}, rows)
	return nil
}

// printMembers says who is upgraded only while the group has members of both protocols.
func (t *tool) printMembers(g group) {
	var rows [][]string
	static, verbose := false, t.given("verbose")
	protocols := map[bool]bool{}
	for _, m := range g.members {
		static = static || m.instanceID != ""
		protocols[m.upgraded] = true
		rows = append(rows, []string{
			g.Group, m.id, m.instanceID, m.host, m.clientID, number(len(m.assigned)),
			"", m.epoch, formatAssignment(m.assigned), g.assignmentEpoch, formatAssignment(m.target), strconv.FormatBool(m.upgraded),
		})
	}
	fmt.Fprintln(t.out)
	printTable(t.out, []column{
		growing("GROUP", 15), growing("CONSUMER-ID", 15), growing("GROUP-INSTANCE-ID", 17).when(static),
		growing("HOST", 15), growing("CLIENT-ID", 15), fixed("#PARTITIONS", 15), fixed("", 0).when(!verbose),
		fixed("CURRENT-EPOCH", 15).when(verbose), growing("CURRENT-ASSIGNMENT", 20).when(verbose),
		fixed("TARGET-EPOCH", 15).when(verbose), growing("TARGET-ASSIGNMENT", 20).when(verbose),
		fixed("UPGRADED", 0).when(verbose && len(protocols) == 2),
	}, rows)
}

// formatAssignment writes sorted partitions as orders:0,1;refunds:0.
func formatAssignment(partitions []partition) string {
	var text strings.Builder
	for i, p := range partitions {
		if i > 0 && partitions[i-1].Topic == p.Topic {
			fmt.Fprintf(&text, ",%d", p.Partition)
		} else {
			fmt.Fprintf(&text, ";%s:%d", p.Topic, p.Partition)
		}
	}
	return cmp.Or(strings.TrimPrefix(text.String(), ";"), missing)
}

func (t *tool) printState(g group) {
	verbose := t.given("verbose")
	fmt.Fprintln(t.out)
	printTable(t.out, []column{
		growing("GROUP", 15), growing("COORDINATOR (ID)", 25), fixed("ASSIGNMENT-STRATEGY", 20), fixed("STATE", 20),
		fixed("GROUP-EPOCH", 15).when(verbose), fixed("TARGET-ASSIGNMENT-EPOCH", 25).when(verbose), fixed("#MEMBERS", 0),
	}, [][]string{{g.Group, g.coordinator, cmp.Or(g.assignor, missing), g.State, g.epoch, g.assignmentEpoch, number(len(g.members))}})
}
