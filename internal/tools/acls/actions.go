package acls

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

type tool struct {
	*options
	server kmsg.Requestor
	in     *bufio.Scanner
	out    io.Writer
}

func (t *tool) run(ctx context.Context, plan table) error {
	if t.list {
		return t.listACLs(ctx, plan.patterns())
	}
	act := t.addACLs
	if t.remove {
		act = t.removeACLs
	}
	for _, p := range plan.patterns() {
		if err := act(ctx, p, plan[p]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tool) addACLs(ctx context.Context, p pattern, wanted []entry) error {
	existing := table{}
	if err := t.find(ctx, p, existing); err != nil {
		return err
	}
	var missing []entry
	request := kmsg.NewPtrCreateACLsRequest()
	for _, e := range wanted {
		if slices.Contains(existing[p], e) {
			fmt.Fprintf(t.out, "Acl (pattern=%s, entry=%s) already exists.\n", p, e)
			continue
		}
		missing = append(missing, e)
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType: p.kind, ResourceName: p.name, ResourcePatternType: p.patternType,
			Principal: e.principal, Host: e.host, Operation: e.operation, PermissionType: e.permission,
		})
	}
	if missing == nil {
		return nil
	}
	fmt.Fprintf(t.out, "Adding ACLs for resource `%s`: \n %s\n", p, lines(missing))
	response, err := request.RequestWith(ctx, t.server)
	if err != nil {
		return err
	}
	for _, result := range response.Results {
		err = cmp.Or(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	return err
}

// removeACLs removes those entries, or with none every ACL that the pattern selects.
func (t *tool) removeACLs(ctx context.Context, p pattern, unwanted []entry) error {
	every := kmsg.DeleteACLsRequestFilter{
		ResourceType: p.kind, ResourceName: &p.name, ResourcePatternType: p.patternType,
		Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
	}
	request := kmsg.NewPtrDeleteACLsRequest()
	for _, e := range unwanted {
		filter := every
		filter.Principal, filter.Host, filter.Operation, filter.PermissionType = &e.principal, &e.host, e.operation, e.permission
		request.Filters = append(request.Filters, filter)
	}
	question := fmt.Sprintf("Are you sure you want to remove ACLs: \n %s from resource filter `%s`? (y/n)", lines(unwanted), p)
	if len(unwanted) == 0 {
		request.Filters = append(request.Filters, every)
		question = fmt.Sprintf("Are you sure you want to delete all ACLs for resource filter `%s`? (y/n)", p)
	}
	if sure, err := t.confirm(question); !sure {
		return err
	}
	response, err := request.RequestWith(ctx, t.server)
	if err != nil {
		return err
	}
	for _, result := range response.Results {
		err = cmp.Or(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
		for _, matched := range result.MatchingACLs {
			err = cmp.Or(err, cli.Refusal(matched.ErrorCode, matched.ErrorMessage))
		}
	}
	return err
}

func (t *tool) confirm(question string) (bool, error) {
	if t.force {
		return true, nil
	}
	fmt.Fprintln(t.out, question)
	if !t.in.Scan() {
		return false, errors.New("no answer came, so those ACLs stay. In a script, add --force")
	}
	return strings.EqualFold(strings.TrimSpace(t.in.Text()), "y"), nil
}

func (t *tool) listACLs(ctx context.Context, filters []pattern) error {
	if len(filters) == 0 {
		filters = []pattern{{kind: kmsg.ACLResourceTypeAny, patternType: kmsg.ACLResourcePatternTypeAny}}
	}
	found := table{}
	for _, filter := range filters {
		if err := t.find(ctx, filter, found); err != nil {
			return err
		}
	}
	if t.listPrincipals == nil {
		t.print(found, func(entry) bool { return false })
	}
	for _, principal := range t.listPrincipals {
		principal = strings.TrimSpace(principal)
		fmt.Fprintf(t.out, "ACLs for principal `%s`\n", principal)
		t.print(found, func(e entry) bool { return e.principal != principal })
	}
	return nil
}

func (t *tool) print(acls table, leaveOut func(entry) bool) {
	for _, p := range acls.patterns() {
		if shown := slices.DeleteFunc(slices.Clone(acls[p]), leaveOut); len(shown) > 0 {
			fmt.Fprintf(t.out, "Current ACLs for resource `%s`:\n%s\n", p, lines(shown))
		}
	}
}

// find adds the ACLs that a filter selects to a table.
func (t *tool) find(ctx context.Context, filter pattern, found table) error {
	request := &kmsg.DescribeACLsRequest{
		ResourceType: filter.kind, ResourcePatternType: filter.patternType,
		Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
	}
	if filter.kind != kmsg.ACLResourceTypeAny {
		request.ResourceName = &filter.name
	}
	response, err := request.RequestWith(ctx, t.server)
	if err != nil {
		return err
	}
	for _, resource := range response.Resources {
		var entries []entry
		for _, acl := range resource.ACLs {
			entries = append(entries, entry{acl.Principal, acl.Host, acl.Operation, acl.PermissionType})
		}
		found.add(pattern{resource.ResourceType, resource.ResourceName, resource.ResourcePatternType}, entries...)
	}
	return cli.Refusal(response.ErrorCode, response.ErrorMessage)
}

func lines(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&text, "\t%s\n", e)
	}
	return text.String()
}
