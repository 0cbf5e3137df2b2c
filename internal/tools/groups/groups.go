// Package groups is kafka-groups.sh, which lists groups of every kind.
package groups

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

var types = []string{"classic", "consumer", "share", "streams"}

type group struct{ name, kind, protocol string }

// filter is the flags that choose among the groups.
type filter struct {
	kind, protocol           string
	byProtocol               bool // since a group that only commits has the protocol ""
	consumer, share, streams bool
}

// Command is `glass groups`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:     "groups",
		Short:   "List the groups of every kind, with their type and protocol",
		Example: "  glass groups --bootstrap-server localhost:9092 --list",
	}
	connection := cli.Connect(command)
	var f filter
	flags := command.Flags()
	list := flags.Bool("list", false, "list the groups")
	flags.StringVar(&f.kind, "group-type", "", "only groups of this `TYPE`: "+strings.Join(types, ", "))
	flags.StringVar(&f.protocol, "protocol", "", "only groups with this `PROTOCOL`, such as consumer or connect")
	flags.BoolVar(&f.consumer, "consumer", false, "only consumer groups, of either type")
	flags.BoolVar(&f.share, "share", false, "only share groups")
	flags.BoolVar(&f.streams, "streams", false, "only streams groups")

	command.RunE = func(*cobra.Command, []string) error {
		if !*list {
			return usage("Command must include exactly one action: --list.")
		}
		if err := f.check(flags); err != nil {
			return err
		}
		client, err := connection.Client(command.Context())
		if err != nil {
			return err
		}
		defer client.Close()
		response, err := kmsg.NewPtrListGroupsRequest().RequestWith(command.Context(), client)
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		if err != nil {
			fmt.Fprintln(command.OutOrStdout(), "Error while executing groups command :", cli.Message(err, ""))
			return cli.ExitCode(1)
		}
		printGroups(command.OutOrStdout(), f.choose(response.Groups))
		return nil
	}
	return command
}

// usage keeps Kafka's capital letters and full stops.
func usage(message string) error { return errors.New(message) }

func (f *filter) check(flags *pflag.FlagSet) error {
	f.kind, f.byProtocol = strings.ToLower(f.kind), flags.Changed("protocol")
	if flags.Changed("group-type") && !slices.Contains(types, f.kind) {
		return usage("--group-type must be a valid group type.")
	}
	for _, alone := range []string{"consumer", "share", "streams"} {
		for _, other := range []string{"consumer", "group-type", "protocol", "share", "streams"} {
			if other != alone && flags.Changed(alone) && flags.Changed(other) {
				return usage(fmt.Sprintf(`Option "[%s]" can't be used with option "[%s]"`, alone, other))
			}
		}
	}
	return nil
}

func (f *filter) choose(listed []kmsg.ListGroupsResponseGroup) []group {
	var chosen []group
	for _, entry := range listed {
		g := group{name: entry.Group, kind: strings.ToLower(entry.GroupType), protocol: entry.ProtocolType}
		if f.matches(g) {
			chosen = append(chosen, g)
		}
	}
	slices.SortFunc(chosen, func(a, b group) int { return cmp.Compare(a.name, b.name) })
	return chosen
}

func (f *filter) matches(g group) bool {
	switch {
	case f.consumer:
		return g.kind == "consumer" || g.protocol == "consumer" || g.protocol == ""
	case f.share:
		return g.kind == "share"
	case f.streams:
		return g.kind == "streams"
	}
	return (f.kind == "" || g.kind == f.kind) && (!f.byProtocol || g.protocol == f.protocol)
}

// printGroups gives all columns one width, and a row a space more than the heading, as Kafka does.
func printGroups(out io.Writer, groups []group) {
	width := 20
	var rows [][3]string
	for _, g := range groups {
		if g.kind != "" { // an older broker does not say
			g.kind = strings.ToUpper(g.kind[:1]) + g.kind[1:]
		}
		row := [3]string{events.Text(g.name), events.Text(g.kind), events.Text(g.protocol)}
		for _, cell := range row {
			width = max(width, utf8.RuneCountInString(cell))
		}
		rows = append(rows, row)
	}
	fmt.Fprintf(out, "%-*s %-*s %-*s\n", width, "GROUP", width, "TYPE", width, "PROTOCOL")
	for _, row := range rows {
		fmt.Fprintf(out, "%-*s %-*s %-*s \n", width, row[0], width, row[1], width, row[2])
	}
}
