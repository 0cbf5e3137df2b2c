package security

import (
	"iter"
	"net/netip"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// question is what an authorizer is asked: may this principal, from this host, do this to that?
type question struct {
	principal string
	host      netip.Addr
	operation Operation
	resource  Resource
}

// verdict is the answer, and why.
type verdict int

const (
	allowed    verdict = iota
	denied             // an ACL says so
	notAllowed         // no ACL says anything
	unknown            // this node has no ACLs to go by yet
)

// authorizer is the settings that stand beside the ACLs.
type authorizer struct {
	superUsers map[string]bool
	openIfNone bool // allow.everyone.if.no.acl.found
}

// decide is the whole rule. The order of the ACLs plays no part: one that denies
// beats any number that allow, and whatever is not allowed is refused.
//
// allow.everyone.if.no.acl.found looks at the resource, and not at the user. So the
// first ACL on a topic, even one that allows, shuts out everybody else.
//
// In Kafka: StandardAuthorizerData.authorize. Lab 20.
func (a *authorizer) decide(image *metadata.Image, q question) verdict {
	if a.superUsers[q.principal] {
		return allowed
	}
	if image == nil {
		return unknown
	}
	answer := notAllowed
	hasACLs := false
	for acl := range aclsOf(image, q.resource) {
		hasACLs = true
		if !appliesTo(acl, q.principal, q.host) || !covers(acl, q.operation) {
			continue
		}
		if acl.Deny {
			return denied
		}
		answer = allowed
	}
	if !hasACLs && a.openIfNone {
		return allowed
	}
	return answer
}

// aclsOf yields the ACLs about a resource: those for its name, for "*", and for each
// beginning of its name. A function that takes yield is Go's Iterator.
func aclsOf(image *metadata.Image, resource Resource) iter.Seq[metadata.ACL] {
	return func(yield func(metadata.ACL) bool) {
		patterns := []metadata.Pattern{{Type: resource.Type, Name: resource.Name}, {Type: resource.Type, Name: "*"}}
		for length := 1; length <= min(len(resource.Name), image.Access.LongestPrefix); length++ {
			patterns = append(patterns, metadata.Pattern{Type: resource.Type, Name: resource.Name[:length], Prefixed: true})
		}
		for _, pattern := range patterns {
			for _, acl := range image.Access.ACLs[pattern] {
				if !yield(acl) {
					return
				}
			}
		}
	}
}

func appliesTo(acl metadata.ACL, principal string, host netip.Addr) bool {
	return (acl.Principal == principal || acl.Principal == "User:*") && isHost(acl.Host, host)
}

// covers knows the implied operations: whoever may change a thing or read it may also
// see that it exists. Denying Read does not deny Describe.
func covers(acl metadata.ACL, operation Operation) bool {
	switch acl.Operation {
	case operation, kmsg.ACLOperationAll:
		return true
	case Read, Write, Delete, Alter:
		return operation == Describe && !acl.Deny
	case AlterConfigs:
		return operation == DescribeConfigs && !acl.Deny
	default:
		return false
	}
}

// isHost takes "*", an address, or a range such as 10.0.0.0/8. The name of a host matches nothing.
func isHost(written string, host netip.Addr) bool {
	if written == "*" {
		return true
	}
	address, err := netip.ParseAddr(written)
	if err == nil {
		return address.Unmap() == host
	}
	addresses, err := netip.ParsePrefix(written)
	return err == nil && addresses.Contains(host)
}
