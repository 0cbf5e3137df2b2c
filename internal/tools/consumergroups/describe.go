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
	"github.com/twmb/franz-go/pkg/kmsg"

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
	members := slices.Clone(g.Members)
	slices.SortStableFunc(members, func(a, b kmsg.DescribeGroupsResponseGroupMember) int { return len(assigned(b)) - len(assigned(a)) })
	var partitions []partition
	var owners [][]string
	unowned := maps.Clone(commits)
	for _, member := range members {
		for _, p := range assigned(member) {
			partitions, owners = append(partitions, p), append(owners, []string{member.MemberID, member.ClientHost, member.ClientID})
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

// printMembers has columns for the epochs of KIP-848, which a classic group lacks.
func (t *tool) printMembers(g group) {
	var rows [][]string
	static, verbose := false, t.given("verbose")
	for _, member := range g.Members {
		instance := *cmp.Or(member.InstanceID, new(""))
		static = static || instance != ""
		partitions := assigned(member)
		rows = append(rows, []string{
			g.Group, member.MemberID, instance, member.ClientHost, member.ClientID, number(len(partitions)),
			"", missing, formatAssignment(partitions), missing, missing,
		})
	}
	fmt.Fprintln(t.out)
	printTable(t.out, []column{
		growing("GROUP", 15), growing("CONSUMER-ID", 15), growing("GROUP-INSTANCE-ID", 17).when(static),
		growing("HOST", 15), growing("CLIENT-ID", 15), fixed("#PARTITIONS", 15), fixed("", 0).when(!verbose),
		fixed("CURRENT-EPOCH", 15).when(verbose), growing("CURRENT-ASSIGNMENT", 20).when(verbose),
		fixed("TARGET-EPOCH", 15).when(verbose), growing("TARGET-ASSIGNMENT", 20).when(verbose),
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
	}, [][]string{{g.Group, g.coordinator, cmp.Or(g.Protocol, missing), g.State, missing, missing, number(len(g.Members))}})
}
