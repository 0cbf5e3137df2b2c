package security

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Operation is something that can be done to a resource.
type Operation = kmsg.ACLOperation

// The operations.
const (
	Read            = kmsg.ACLOperationRead
	Write           = kmsg.ACLOperationWrite
	Create          = kmsg.ACLOperationCreate
	Delete          = kmsg.ACLOperationDelete
	Alter           = kmsg.ACLOperationAlter
	Describe        = kmsg.ACLOperationDescribe
	DescribeConfigs = kmsg.ACLOperationDescribeConfigs
	AlterConfigs    = kmsg.ACLOperationAlterConfigs
	IdempotentWrite = kmsg.ACLOperationIdempotentWrite
	ClusterAction   = kmsg.ACLOperationClusterAction // what nodes ask of each other
)

// Resource is something that ACLs protect.
type Resource struct {
	Type kmsg.ACLResourceType
	Name string
}

// Cluster is the cluster as a whole. Every cluster goes by this name.
var Cluster = Resource{Type: kmsg.ACLResourceTypeCluster, Name: "kafka-cluster"}

// Topic is the topic of that name, whether or not it exists.
func Topic(name string) Resource { return Resource{Type: kmsg.ACLResourceTypeTopic, Name: name} }

// Group is the consumer group of that name.
func Group(name string) Resource { return Resource{Type: kmsg.ACLResourceTypeGroup, Name: name} }

// TransactionalID is the transactional id of that name.
func TransactionalID(name string) Resource {
	return Resource{Type: kmsg.ACLResourceTypeTransactionalId, Name: name}
}

// OwnerOfSettings is what protects the settings that a request names. A broker's are the cluster's.
func OwnerOfSettings(kind kmsg.ConfigResourceType, name string) Resource {
	switch kind {
	case kmsg.ConfigResourceTypeTopic:
		return Topic(name)
	case kmsg.ConfigResourceTypeGroupConfig:
		return Group(name)
	default:
		return Cluster
	}
}

// String names the resource for a person. A client chooses the name, so it is cut short.
func (r Resource) String() string {
	if r == Cluster {
		return "cluster"
	}
	return fmt.Sprintf("%s %.255s", strings.ReplaceAll(strings.ToLower(r.Type.String()), "_", "-"), r.Name)
}

var refusals = map[kmsg.ACLResourceType]error{
	kmsg.ACLResourceTypeTopic:           kerr.TopicAuthorizationFailed,
	kmsg.ACLResourceTypeGroup:           kerr.GroupAuthorizationFailed,
	kmsg.ACLResourceTypeCluster:         kerr.ClusterAuthorizationFailed,
	kmsg.ACLResourceTypeTransactionalId: kerr.TransactionalIDAuthorizationFailed,
}

var operationsOn = map[kmsg.ACLResourceType][]Operation{
	kmsg.ACLResourceTypeTopic:   {Read, Write, Create, Delete, Alter, Describe, DescribeConfigs, AlterConfigs},
	kmsg.ACLResourceTypeGroup:   {Read, Delete, Describe, DescribeConfigs, AlterConfigs},
	kmsg.ACLResourceTypeCluster: {Create, Alter, Describe, DescribeConfigs, AlterConfigs, ClusterAction, IdempotentWrite},
}

// Operations is all that the client may do to a resource, one bit for each operation.
// Admin consoles hide their buttons by it (KIP-430).
func (s *Session) Operations(resource Resource) (bits int32) {
	if resource == Cluster && !s.May(Describe, Cluster) {
		return 0
	}
	for _, operation := range operationsOn[resource.Type] {
		if s.May(operation, resource) {
			bits |= 1 << operation
		}
	}
	return bits
}

// MayWriteSomeTopic is enough for a producer id, so that idempotence, which is on
// by default, needs no ACL of its own (KIP-679).
func (s *Session) MayWriteSomeTopic() bool {
	const anyName = "\x00" // no topic has it in its name, so only prefixes and "*" match
	if s.May(Write, Topic(anyName)) {
		return true
	}
	image := s.listener.image()
	if image == nil {
		return false
	}
	isOurs := func(acl metadata.ACL) bool { return !acl.Deny && appliesTo(acl, s.principal, s.host) }
	for pattern, acls := range image.Access.ACLs {
		if pattern.Type != kmsg.ACLResourceTypeTopic || !slices.ContainsFunc(acls, isOurs) {
			continue
		}
		example := pattern.Name
		if pattern.Prefixed {
			example += anyName
		}
		if s.May(Write, Topic(example)) {
			return true
		}
	}
	return false
}

// AuthorizeVoter decides on a Raft connection. The ACLs are in the log that the
// voters are about to agree on, so only super.users can let one in.
func (s *Session) AuthorizeVoter() error {
	if err := s.Admit(kmsg.Vote); err != nil {
		return err
	}
	if s.HasAuthorizer() && !s.listener.authorizer.superUsers[s.principal] {
		return fmt.Errorf("it came as a voter, and %s is not in super.users", s.principal)
	}
	return nil
}

// nameOf spells an operation as kafka-acls.sh does: DescribeConfigs.
func nameOf(operation Operation) string {
	var name strings.Builder
	for word := range strings.SplitSeq(operation.String(), "_") {
		name.WriteString(word[:1] + strings.ToLower(word[1:]))
	}
	return name.String()
}

// flagsToAllow is the arguments of kafka-acls.sh that add the missing ACL.
func flagsToAllow(principal string, operation Operation, resource Resource) string {
	kind, name, _ := strings.Cut(resource.String(), " ")
	flags := fmt.Sprintf("--add --allow-principal %s --operation %s --%s", forShell(principal), nameOf(operation), kind)
	if resource == Cluster {
		return flags
	}
	return flags + " " + forShell(name)
}

var plainWord = regexp.MustCompile(`^[\w.:=,@-]+$`)

// forShell quotes a name that a client chose, because an operator will paste it.
func forShell(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// AuthorizeTopic is for Create and Delete: whoever has one on the cluster has it on every topic.
func (s *Session) AuthorizeTopic(operation Operation, name string) error {
	if s.May(operation, Cluster) {
		return nil
	}
	return s.Authorize(operation, Topic(name))
}
