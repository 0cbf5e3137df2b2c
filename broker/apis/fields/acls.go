package fields

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// DescribeACLs lists the ACLs of an image that a filter picks.
func DescribeACLs(session *security.Session, request *kmsg.DescribeACLsRequest,
	image *metadata.Image,
) *kmsg.DescribeACLsResponse {
	filter := security.Filter{
		ResourceType: request.ResourceType, ResourceName: request.ResourceName, ResourcePatternType: request.ResourcePatternType,
		Principal: request.Principal, Host: request.Host, Operation: request.Operation, PermissionType: request.PermissionType,
	}
	err := filter.Check()
	if !session.HasAuthorizer() {
		err = wire.Errorf(kerr.SecurityDisabled, "No Authorizer is configured on the broker")
	}
	if err != nil {
		return &kmsg.DescribeACLsResponse{ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
	}
	response := &kmsg.DescribeACLsResponse{ErrorMessage: new("")}
	access := image.Access
	for _, pattern := range access.Patterns() {
		found := kmsg.DescribeACLsResponseResource{
			ResourceType: pattern.Type, ResourceName: pattern.Name, ResourcePatternType: pattern.Kind(),
		}
		for _, acl := range access.ACLs[pattern] {
			if filter.HasPattern(pattern) && filter.HasACL(acl) {
				found.ACLs = append(found.ACLs, kmsg.DescribeACLsResponseResourceACL{
					Principal: acl.Principal, Host: acl.Host, Operation: acl.Operation, PermissionType: acl.Permission(),
				})
			}
		}
		if len(found.ACLs) > 0 {
			response.Resources = append(response.Resources, found)
		}
	}
	return response
}
