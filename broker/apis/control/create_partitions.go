package control

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// CreatePartitions runs on the active controller. Count is the new total, and can
// only grow: a partition's records have nowhere else to go.
func (h *Admin) CreatePartitions(c Caller, request *kmsg.CreatePartitionsRequest) {
	errs := make([]error, len(request.Topics))
	repeated := fields.Repeats(request.Topics, func(topic kmsg.CreatePartitionsRequestTopic) string { return topic.Topic })
	h.Decide(func(d *controller.Decision) {
		for i, asked := range request.Topics {
			if repeated[asked.Topic] {
				errs[i] = wire.Errorf(kerr.InvalidRequest, "Duplicate topic name.")
				continue
			}
			errs[i] = c.Session.Authorize(security.Alter, security.Topic(asked.Topic))
			if errs[i] != nil {
				continue
			}
			var assignments [][]int32
			if asked.Assignment != nil {
				assignments = [][]int32{} // only null leaves the choice to the controller
			}
			for _, assignment := range asked.Assignment {
				assignments = append(assignments, assignment.Replicas)
			}
			errs[i] = d.AddPartitions(asked.Topic, int(asked.Count), assignments)
		}
		if request.ValidateOnly {
			d.Discard()
		}
	}, func(uncommitted error) {
		response := request.ResponseKind().(*kmsg.CreatePartitionsResponse)
		answered := fields.Seen[string]{}
		for i, asked := range request.Topics {
			if answered.Again(asked.Topic) {
				continue
			}
			err := cmp.Or(uncommitted, errs[i])
			response.Topics = append(response.Topics,
				kmsg.CreatePartitionsResponseTopic{Topic: asked.Topic, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)})
		}
		c.Reply(response)
	})
}
