package acls

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// pattern names resources. A pattern and an entry make an ACL.
type pattern struct {
	kind        kmsg.ACLResourceType
	name        string
	patternType kmsg.ACLResourcePatternType
}

func (p pattern) String() string {
	return fmt.Sprintf("ResourcePattern(resourceType=%s, name=%s, patternType=%s)", p.kind, events.Text(p.name), p.patternType)
}

// entry says who may, or may not, do what.
type entry struct {
	principal, host string
	operation       kmsg.ACLOperation
	permission      kmsg.ACLPermissionType
}

func (e entry) String() string {
	return fmt.Sprintf("(principal=%s, host=%s, operation=%s, permissionType=%s)",
		events.Text(e.principal), events.Text(e.host), operationName(e.operation), e.permission)
}

// table holds ACLs by their pattern.
type table map[pattern][]entry

// add keeps a pattern's entries sorted, and each once. The pattern is kept even with none.
func (t table) add(p pattern, entries ...entry) {
	all := slices.Concat(t[p], entries)
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.String(), b.String()) })
	t[p] = slices.Compact(all)
}

func (t table) patterns() []pattern {
	return slices.SortedFunc(maps.Keys(t), func(a, b pattern) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.name, b.name), cmp.Compare(a.patternType, b.patternType))
	})
}

const (
	all             = kmsg.ACLOperationAll
	read            = kmsg.ACLOperationRead
	write           = kmsg.ACLOperationWrite
	create          = kmsg.ACLOperationCreate
	remove          = kmsg.ACLOperationDelete
	alter           = kmsg.ACLOperationAlter
	describe        = kmsg.ACLOperationDescribe
	describeConfigs = kmsg.ACLOperationDescribeConfigs
	alterConfigs    = kmsg.ACLOperationAlterConfigs
	idempotentWrite = kmsg.ACLOperationIdempotentWrite

	twoPhaseCommit kmsg.ACLOperation = 15 // which kmsg has no name for
)

var operationsOf = map[kmsg.ACLResourceType][]kmsg.ACLOperation{
	kmsg.ACLResourceTypeTopic:           {read, write, create, remove, alter, describe, describeConfigs, alterConfigs, all},
	kmsg.ACLResourceTypeGroup:           {read, remove, describe, describeConfigs, alterConfigs, all},
	kmsg.ACLResourceTypeCluster:         {create, alter, describe, kmsg.ACLOperationClusterAction, describeConfigs, alterConfigs, idempotentWrite, all},
	kmsg.ACLResourceTypeTransactionalId: {write, describe, twoPhaseCommit, all},
	kmsg.ACLResourceTypeDelegationToken: {describe, all},
	kmsg.ACLResourceTypeUser:            {kmsg.ACLOperationCreateTokens, kmsg.ACLOperationDescribeTokens, all},
}

func operationName(operation kmsg.ACLOperation) string {
	if operation == twoPhaseCommit {
		return "TWO_PHASE_COMMIT"
	}
	return operation.String()
}

var theCluster = pattern{kmsg.ACLResourceTypeCluster, "kafka-cluster", kmsg.ACLResourcePatternTypeLiteral}

// plan turns the flags into the ACLs that they stand for.
func (o *options) plan(warnings io.Writer) (table, error) {
	for _, principal := range slices.Concat(o.allowPrincipals, o.denyPrincipals, o.listPrincipals) {
		if !strings.Contains(principal, ":") {
			return nil, fmt.Errorf("expected a string in format principalType:principalName but got %s. Did you mean User:%[1]s?", principal)
		}
	}
	patterns, err := o.patterns(warnings)
	if err != nil {
		return nil, err
	}
	plan := table{}
	for _, p := range patterns {
		operations, err := o.operationsOn(p.kind)
		if err != nil {
			return nil, err
		}
		if operations == nil {
			cli.Log(warnings, "WARN", "%s is no part of that role, and is passed over.", p)
			continue
		}
		plan.add(p, entries(o.allowPrincipals, o.allowHosts, operations, kmsg.ACLPermissionTypeAllow)...)
		plan.add(p, entries(o.denyPrincipals, o.denyHosts, operations, kmsg.ACLPermissionTypeDeny)...)
	}
	return plan, nil
}

func (o *options) patterns(warnings io.Writer) ([]pattern, error) {
	patternType, err := kmsg.ParseACLResourcePatternType(o.patternType)
	if err != nil {
		return nil, fmt.Errorf("--resource-pattern-type is %q, and must be literal, prefixed, any or match", o.patternType)
	}
	if o.add && (patternType == kmsg.ACLResourcePatternTypeAny || patternType == kmsg.ACLResourcePatternTypeMatch) {
		return nil, usage("A '--resource-pattern-type' value of '%s' is not valid when adding acls.", patternType)
	}
	var patterns []pattern
	for kind, names := range map[kmsg.ACLResourceType][]string{
		kmsg.ACLResourceTypeTopic: o.topics, kmsg.ACLResourceTypeGroup: o.groups, kmsg.ACLResourceTypeTransactionalId: o.transactionalIDs,
		kmsg.ACLResourceTypeDelegationToken: o.tokens, kmsg.ACLResourceTypeUser: o.users,
	} {
		for _, name := range names {
			patterns = append(patterns, pattern{kind, strings.TrimSpace(name), patternType})
		}
	}
	if o.idempotent || o.cluster && patternType == kmsg.ACLResourcePatternTypeLiteral {
		patterns = append(patterns, theCluster)
	} else if o.cluster {
		cli.Log(warnings, "WARN", "--cluster counts only with --resource-pattern-type literal, and is passed over.")
	}
	if patterns == nil && !o.list {
		return nil, usage("You must provide at least one resource: --topic <topic> or --cluster or --group <group> or --delegation-token <Delegation Token ID>")
	}
	slices.SortStableFunc(patterns, func(a, b pattern) int { return cmp.Compare(a.kind, b.kind) })
	return patterns, nil
}

// operationsOn is nil for a kind of resource that the chosen role has no use for.
func (o *options) operationsOn(kind kmsg.ACLResourceType) ([]kmsg.ACLOperation, error) {
	if o.producer || o.consumer {
		return o.roleOn(kind), nil
	}
	if o.operations == nil {
		return []kmsg.ACLOperation{all}, nil
	}
	var supported []string
	for _, operation := range operationsOf[kind] {
		supported = append(supported, operationName(operation))
	}
	var operations []kmsg.ACLOperation
	for _, name := range o.operations {
		index := slices.IndexFunc(supported, func(known string) bool { return letters(known) == letters(name) })
		if index < 0 {
			return nil, usage("ResourceType %s only supports operations [%s]", kind, strings.Join(supported, ", "))
		}
		operations = append(operations, operationsOf[kind][index])
	}
	return operations, nil
}

// letters makes DescribeConfigs, as it is typed, the same as DESCRIBE_CONFIGS, as it is printed.
func letters(name string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(name), "_", ""))
}

func (o *options) roleOn(kind kmsg.ACLResourceType) []kmsg.ACLOperation {
	var operations []kmsg.ACLOperation
	need := func(wanted bool, on kmsg.ACLResourceType, needed ...kmsg.ACLOperation) {
		if wanted && on == kind {
			operations = append(operations, needed...)
		}
	}
	need(o.producer, kmsg.ACLResourceTypeTopic, write, describe, create)
	need(o.producer, kmsg.ACLResourceTypeTransactionalId, write, describe)
	need(o.idempotent, kmsg.ACLResourceTypeCluster, idempotentWrite)
	need(o.consumer, kmsg.ACLResourceTypeTopic, read, describe)
	need(o.consumer, kmsg.ACLResourceTypeGroup, read)
	return operations
}

func entries(principals, hosts []string, operations []kmsg.ACLOperation, permission kmsg.ACLPermissionType) []entry {
	if hosts == nil {
		hosts = []string{"*"}
	}
	var product []entry
	for _, principal := range principals {
		for _, host := range hosts {
			for _, operation := range operations {
				product = append(product, entry{strings.TrimSpace(principal), strings.TrimSpace(host), operation, permission})
			}
		}
	}
	return product
}
