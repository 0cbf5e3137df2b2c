package control

import (
	"bytes"
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// AlterUserSCRAMCredentials sets and deletes passwords, at most one for each user (KIP-554).
func (h *Admin) AlterUserSCRAMCredentials(c Caller, request *kmsg.AlterUserSCRAMCredentialsRequest) {
	var names []string
	for _, deletion := range request.Deletions {
		names = append(names, deletion.Name)
	}
	for _, upsertion := range request.Upsertions {
		names = append(names, upsertion.Name)
	}
	errs := map[string]error{}
	for name, repeated := range fields.Repeats(names, func(name string) string { return name }) {
		if repeated {
			errs[name] = wire.Errorf(kerr.DuplicateResource, "A user credential cannot be altered twice in the same request")
		}
	}
	h.decideMany(len(names), func(d *controller.Decision) {
		for _, deletion := range request.Deletions {
			if errs[deletion.Name] == nil {
				errs[deletion.Name] = deleteCredential(d, deletion)
			}
		}
		for _, upsertion := range request.Upsertions {
			if errs[upsertion.Name] == nil {
				errs[upsertion.Name] = setCredential(d, upsertion)
			}
		}
	}, func(uncommitted error) {
		response := request.ResponseKind().(*kmsg.AlterUserSCRAMCredentialsResponse)
		for _, name := range fields.Distinct(names) {
			err := cmp.Or(uncommitted, errs[name])
			response.Results = append(response.Results, kmsg.AlterUserSCRAMCredentialsResponseResult{
				User: name, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err),
			})
		}
		c.Reply(response)
	})
}

func deleteCredential(d *controller.Decision, asked kmsg.AlterUserSCRAMCredentialsRequestDeletion) error {
	mechanism := security.SCRAMMechanisms[asked.Mechanism]
	if err := security.CheckUser(asked.Name, mechanism); err != nil {
		return err
	}
	return d.DeleteCredential(asked.Name, mechanism)
}

func setCredential(d *controller.Decision, asked kmsg.AlterUserSCRAMCredentialsRequestUpsertion) error {
	mechanism := security.SCRAMMechanisms[asked.Mechanism]
	if err := security.CheckUser(asked.Name, mechanism); err != nil {
		return err
	}
	if err := security.CheckIterations(asked.Iterations); err != nil {
		return err
	}
	credential := security.NewCredential(mechanism, bytes.Clone(asked.Salt), asked.SaltedPassword, asked.Iterations)
	d.SetCredential(asked.Name, mechanism, credential)
	return nil
}
