package admin

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DescribeUserSCRAMCredentials says which mechanisms some users have a password for, or all
// users if none is named. It gives out neither salts nor keys.
func (h *Handlers) DescribeUserSCRAMCredentials(r *threads.Request, request *kmsg.DescribeUserSCRAMCredentialsRequest) {
	users := h.Image().Access.Users
	var names []string
	for _, user := range request.Users {
		names = append(names, user.Name)
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(users))
	}
	repeated := fields.Repeats(names, func(name string) string { return name })
	response := &kmsg.DescribeUserSCRAMCredentialsResponse{ErrorMessage: new("")}
	for _, name := range fields.Distinct(names) {
		var err error
		if repeated[name] {
			err = wire.Errorf(kerr.DuplicateResource,
				"Cannot describe SCRAM credentials for the same user twice in a single request: %s", name)
		} else if users[name] == nil {
			err = wire.Errorf(kerr.ResourceNotFound, "Attempt to describe a user credential that does not exist: %s", name)
		}
		result := kmsg.DescribeUserSCRAMCredentialsResponseResult{
			User: name, ErrorCode: wire.Code(err), ErrorMessage: fields.MessageOrEmpty(err),
		}
		for _, number := range slices.Sorted(maps.Keys(security.SCRAMMechanisms)) {
			credential, has := users[name][security.SCRAMMechanisms[number]]
			if has && err == nil {
				result.CredentialInfos = append(result.CredentialInfos, kmsg.DescribeUserSCRAMCredentialsResponseResultCredentialInfo{
					Mechanism: number, Iterations: credential.Iterations,
				})
			}
		}
		response.Results = append(response.Results, result)
	}
	r.Reply(response)
}
