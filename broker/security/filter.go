package security

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Filter picks the ACLs to describe or to delete. A field that is nil or ANY picks all.
//
// In Kafka: AclBindingFilter.
type Filter kmsg.DeleteACLsRequestFilter

// Check refuses a filter with a number that stands for nothing.
func (f Filter) Check() error {
	names := []string{f.ResourceType.String(), f.ResourcePatternType.String(), f.Operation.String(), f.PermissionType.String()}
	if slices.Contains(names, "UNKNOWN") {
		return wire.Errorf(kerr.InvalidRequest, "The filter has an unknown resource type, pattern type, operation or permission.")
	}
	return nil
}

// HasPattern compares patterns as they are written. Only MATCH asks which of them apply to a name.
func (f Filter) HasPattern(pattern metadata.Pattern) bool {
	byEffect := f.ResourcePatternType == kmsg.ACLResourcePatternTypeMatch
	anyKind := byEffect || f.ResourcePatternType == kmsg.ACLResourcePatternTypeAny
	switch {
	case f.ResourceType != kmsg.ACLResourceTypeAny && f.ResourceType != pattern.Type:
		return false
	case !anyKind && f.ResourcePatternType != pattern.Kind():
		return false
	case f.ResourceName == nil || *f.ResourceName == pattern.Name:
		return true
	case pattern.Prefixed:
		return byEffect && strings.HasPrefix(*f.ResourceName, pattern.Name)
	}
	return byEffect && pattern.Name == "*"
}

// HasACL compares ACLs as they are written.
func (f Filter) HasACL(acl metadata.ACL) bool {
	return (f.Principal == nil || *f.Principal == acl.Principal) &&
		(f.Host == nil || *f.Host == acl.Host) &&
		(f.Operation == kmsg.ACLOperationAny || f.Operation == acl.Operation) &&
		(f.PermissionType == kmsg.ACLPermissionTypeAny || f.PermissionType == acl.Permission())
}

// NewACL checks an ACL that a request wants created.
func NewACL(asked kmsg.CreateACLsRequestCreation) (metadata.Pattern, metadata.ACL, error) {
	pattern := metadata.Pattern{
		Type: asked.ResourceType, Name: asked.ResourceName,
		Prefixed: asked.ResourcePatternType == kmsg.ACLResourcePatternTypePrefixed,
	}
	acl := metadata.ACL{
		Principal: asked.Principal, Host: asked.Host, Operation: asked.Operation,
		Deny: asked.PermissionType == kmsg.ACLPermissionTypeDeny,
	}
	isDefinite := func(name string) bool { return name != "UNKNOWN" && name != "ANY" }
	_, notRange := netip.ParsePrefix(acl.Host)
	var err error
	switch {
	case !isDefinite(pattern.Type.String()) || !isDefinite(acl.Operation.String()) ||
		pattern.Kind() != asked.ResourcePatternType || acl.Permission() != asked.PermissionType:
		err = wire.Errorf(kerr.InvalidRequest, "An ACL needs one resource type, pattern type, operation and permission.")
	case pattern.Type == Cluster.Type && pattern.Name != Cluster.Name:
		err = wire.Errorf(kerr.InvalidRequest, "The only valid name for the CLUSTER resource is %s", Cluster.Name)
	case pattern.Name == "":
		err = wire.Errorf(kerr.InvalidRequest, "Invalid empty resource name")
	case !strings.Contains(acl.Principal, ":"):
		err = wire.Errorf(kerr.InvalidRequest, "Could not parse principal from `%s`: write it as User:name", acl.Principal)
	case strings.Contains(acl.Host, "/") && notRange != nil:
		err = wire.Errorf(kerr.InvalidRequest, "The host %s is not a range of addresses, such as 10.0.0.0/8", acl.Host)
	case !utf8.ValidString(pattern.Name) || !utf8.ValidString(acl.Principal) || !utf8.ValidString(acl.Host):
		err = wire.Errorf(kerr.InvalidRequest, "The names in an ACL must be UTF-8.")
	}
	return pattern, acl, err
}
