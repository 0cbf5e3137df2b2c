package control

import (
	"cmp"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

var electionTypes = map[int8]controller.Election{0: controller.Preferred, 1: controller.Unclean}

// ElectLeaders runs on the active controller, for kafka-leader-election.sh. With
// no topics named it means every partition that needs the election.
//
// Version 1 adds unclean elections.
func (h *Admin) ElectLeaders(c Caller, request *kmsg.ElectLeadersRequest) {
	h.electBy(time.Now().Add(logReportsWait), c, request)
}

// An unclean election compares logs. Just after a partition has lost its leader,
// or the cluster its controller, their lengths are still on the way.
const (
	logReportsWait  = 5 * time.Second
	logReportsRetry = 20 * time.Millisecond
)

func (h *Admin) electBy(deadline time.Time, c Caller, request *kmsg.ElectLeadersRequest) {
	tooEarly := false
	response := request.ResponseKind().(*kmsg.ElectLeadersResponse)
	election, known := electionTypes[request.ElectionType]
	errs := map[metadata.TopicPartition]error{}
	topics := request.Topics
	h.Decide(func(d *controller.Decision) {
		if request.Topics == nil {
			topics = everyPartition(d.Image)
		}
		for _, topic := range topics {
			for _, index := range topic.Partitions {
				tp := metadata.TopicPartition{Topic: topic.Topic, Partition: index}
				if errs[tp] = kerr.InvalidRequest; known {
					errs[tp] = d.Elect(tp, election)
				}
				tooEarly = tooEarly || errors.Is(errs[tp], controller.ErrLogsNotReported) && time.Now().Before(deadline)
			}
		}
		if tooEarly {
			d.Discard()
		}
	}, func(uncommitted error) {
		if tooEarly && uncommitted == nil {
			time.AfterFunc(logReportsRetry, func() { h.electBy(deadline, c, request) })
			return
		}
		if response.ErrorCode = wire.Code(uncommitted); !known {
			response.ErrorCode = kerr.InvalidRequest.Code
		}
		for _, topic := range topics {
			answers := kmsg.ElectLeadersResponseTopic{Topic: topic.Topic}
			for _, index := range topic.Partitions {
				err := cmp.Or(uncommitted, errs[metadata.TopicPartition{Topic: topic.Topic, Partition: index}])
				if request.Topics != nil || !errors.Is(err, kerr.ElectionNotNeeded) {
					answers.Partitions = append(answers.Partitions,
						kmsg.ElectLeadersResponseTopicPartition{Partition: index, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)})
				}
			}
			response.Topics = append(response.Topics, answers)
		}
		c.Reply(response)
	})
}

func everyPartition(image *metadata.Image) (topics []kmsg.ElectLeadersRequestTopic) {
	for tp := range image.Partitions() {
		if tp.Partition == 0 {
			topics = append(topics, kmsg.ElectLeadersRequestTopic{Topic: tp.Topic})
		}
		last := &topics[len(topics)-1]
		last.Partitions = append(last.Partitions, tp.Partition)
	}
	return topics
}
