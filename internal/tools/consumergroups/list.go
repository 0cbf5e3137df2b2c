package consumergroups

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

var (
	validStates = []string{"Reconciling", "Empty", "Assigning", "PreparingRebalance", "CompletingRebalance", "Dead", "Stable"}
	validTypes  = []string{"Consumer", "Classic"}
)

func (t *tool) checkList() error {
	if _, ok := t.states.choose(validStates...); !ok {
		return usagef("Invalid state list '%s'. Valid states are: %s", t.states.text, strings.Join(validStates, ", "))
	}
	if _, ok := t.types.choose(validTypes...); !ok {
		return usagef("Invalid types list '%s'. Valid types are: %s", t.types.text, strings.Join(validTypes, ", "))
	}
	return nil
}

func (t *tool) list(ctx context.Context) error {
	groups, err := t.listGroups(ctx)
	if err != nil {
		return err
	}
	if !t.given("state") && !t.given("type") {
		for _, group := range groups {
			fmt.Fprintln(t.out, events.Text(group.Group))
		}
		return nil
	}
	var rows [][]string
	longest := 15
	for _, group := range groups {
		longest = max(longest, utf8.RuneCountInString(group.Group))
		kind := cmp.Or(group.GroupType, "classic") // an older broker has no other
		rows = append(rows, []string{group.Group, strings.ToUpper(kind[:1]) + kind[1:], group.GroupState})
	}
	printTable(t.out, []column{
		fixed("GROUP", longest+10), fixed("TYPE", 20).when(t.given("type")), fixed("STATE", 20).when(t.given("state")),
	}, rows)
	return nil
}

// listGroups asks every broker, since each knows only the groups that it coordinates.
func (t *tool) listGroups(ctx context.Context) ([]kmsg.ListGroupsResponseGroup, error) {
	request := kmsg.NewPtrListGroupsRequest()
	request.StatesFilter, _ = t.states.choose(validStates...)
	request.TypesFilter, _ = t.types.choose(validTypes...)
	response, err := request.RequestWith(ctx, t.client)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return nil, err
	}
	groups := slices.DeleteFunc(response.Groups, func(g kmsg.ListGroupsResponseGroup) bool { return !isConsumer(g.ProtocolType) })
	slices.SortFunc(groups, func(a, b kmsg.ListGroupsResponseGroup) int { return cmp.Compare(a.Group, b.Group) })
	return groups, nil
}

// isConsumer leaves out Kafka Connect's groups. One that only commits has no type.
func isConsumer(protocolType string) bool { return protocolType == "consumer" || protocolType == "" }

// chosenGroups is what --group or --all-groups names, in order.
func (t *tool) chosenGroups(ctx context.Context) ([]string, error) {
	names := slices.Clone(t.groups)
	if t.given("all-groups") {
		groups, err := t.listGroups(ctx)
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			names = append(names, group.Group)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
