package control

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// decideACLs refuses to keep ACLs that nothing would enforce.
func (h *Admin) decideACLs(c Caller, changes int, rule func(*controller.Decision), done func(error)) {
	if !c.Session.HasAuthorizer() {
		done(wire.Errorf(kerr.SecurityDisabled, "No Authorizer is configured."))
		return
	}
	h.decideMany(changes, rule, done)
}

// CreateACLs runs on the active controller. Creating an ACL that exists is no error.
func (h *Admin) CreateACLs(c Caller, request *kmsg.CreateACLsRequest) {
	errs := make([]error, len(request.Creations))
	h.decideACLs(c, len(request.Creations), func(d *controller.Decision) {
		added := map[metadata.Pattern][]metadata.ACL{}
		for i, asked := range request.Creations {
			pattern, acl, err := security.NewACL(asked)
			errs[i] = err
			if err == nil {
				added[pattern] = append(added[pattern], acl)
			}
		}
		d.AddACLs(added)
	}, func(uncommitted error) {
		response := request.ResponseKind().(*kmsg.CreateACLsResponse)
		for _, err := range errs {
			err = cmp.Or(uncommitted, err)
			response.Results = append(response.Results,
				kmsg.CreateACLsResponseResult{ErrorCode: wire.Code(err), ErrorMessage: fields.MessageOrEmpty(err)})
		}
		c.Reply(response)
	})
}

// DeleteACLs removes every ACL that one of the filters picks, and lists those under each filter.
func (h *Admin) DeleteACLs(c Caller, request *kmsg.DeleteACLsRequest) {
	results := make([]kmsg.DeleteACLsResponseResult, len(request.Filters))
	var tooMany error
	h.decideACLs(c, len(request.Filters), func(d *controller.Decision) {
		removed := map[metadata.Pattern][]metadata.ACL{}
		patterns := d.Image.Access.Patterns()
		matches := 0
		for i, filter := range request.Filters {
			results[i] = pickACLs(d.Image, patterns, security.Filter(filter), removed)
			matches += len(results[i].MatchingACLs)
			if matches > maxChanges {
				tooMany = wire.Errorf(kerr.PolicyViolation, "A request may delete at most %d ACLs.", maxChanges)
				return
			}
		}
		d.RemoveACLs(removed)
	}, func(uncommitted error) {
		if err := cmp.Or(uncommitted, tooMany); err != nil {
			for i := range results {
				results[i] = kmsg.DeleteACLsResponseResult{ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
			}
		}
		response := request.ResponseKind().(*kmsg.DeleteACLsResponse)
		response.Results = results
		c.Reply(response)
	})
}

// pickACLs adds what a filter picks to picked.
func pickACLs(image *metadata.Image, patterns []metadata.Pattern, filter security.Filter,
	picked map[metadata.Pattern][]metadata.ACL,
) (result kmsg.DeleteACLsResponseResult) {
	if err := filter.Check(); err != nil {
		return kmsg.DeleteACLsResponseResult{ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
	}
	for _, pattern := range patterns {
		if !filter.HasPattern(pattern) {
			continue
		}
		for _, acl := range image.Access.ACLs[pattern] {
			if filter.HasACL(acl) {
				picked[pattern] = append(picked[pattern], acl)
				result.MatchingACLs = append(result.MatchingACLs, kmsg.DeleteACLsResponseResultMatchingACL{
					ResourceType: pattern.Type, ResourceName: pattern.Name, ResourcePatternType: pattern.Kind(),
					Principal: acl.Principal, Host: acl.Host, Operation: acl.Operation, PermissionType: acl.Permission(),
				})
			}
		}
	}
	return result
}

// DescribeACLs is for kafka-acls.sh --bootstrap-controller, which asks the active controller.
func (h *Voter) DescribeACLs(r *threads.Request, request *kmsg.DescribeACLsRequest) {
	image := h.Image()
	if image == nil {
		r.Reply(&kmsg.DescribeACLsResponse{ErrorCode: kerr.NotController.Code})
		return
	}
	r.Reply(fields.DescribeACLs(r.Session, request, image))
}
