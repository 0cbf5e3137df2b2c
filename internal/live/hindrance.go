package live

import (
	"slices"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// Cause is why something cannot be done, and the chapter that explains it. The zero value is none.
type Cause struct {
	Text    Text
	Chapter int
}

// TopicID returns the id of a topic, if the nodes know it.
func (w *Watcher) TopicID(name string) (id metadata.UUID, exists bool) {
	topic := w.nodesNow().image.Topics[name]
	if topic == nil {
		return id, false
	}
	return topic.ID, true
}

// WhyNoChange says what keeps the cluster from creating a topic.
func (w *Watcher) WhyNoChange() Cause {
	if _, found := w.nodesNow().controller(); found {
		return Cause{}
	}
	return Cause{Text{
		"There is no active controller, and electing one takes a majority of the voters.",
		"액티브 컨트롤러가 없습니다. 새로 선출하려면 투표자의 과반수가 필요합니다.",
	}, 15}
}

// WhyNoAcknowledgement says what keeps a partition from acknowledging a write now.
func (w *Watcher) WhyNoAcknowledgement(tp metadata.TopicPartition) Cause {
	s := w.nodesNow()
	state, exists := s.image.Partition(tp)
	leader, answers := s.answering(state.Leader)
	var behind []int32
	for _, laggard := range s.laggards(leader) {
		if laggard.TopicPartition == tp {
			behind = append(behind, laggard.Broker)
		}
	}
	var cause Text
	switch minISR := min(s.minISR(tp.Topic), len(state.Replicas)); {
	case !exists:
		return Cause{Text{"The topic does not exist.", "토픽이 존재하지 않습니다."}, 1}
	case state.Leader == metadata.NoLeader:
		cause = Text{"The partition has no leader.", "파티션에 리더가 없습니다."}
	case !answers:
		cause = Textf("Its leader, broker %d, does not answer.", "리더인 %d번 브로커가 응답하지 않습니다.", state.Leader)
	case len(state.ISR) < minISR:
		return Cause{Textf("Its ISR is %s, and min.insync.replicas is %d.", "ISR은 %s인데 min.insync.replicas 값은 %d입니다.", events.Text(state.ISR), minISR), 13}
	case len(behind) > 0:
		cause = Textf("Its leader, broker %d, has records that %s in the ISR have not copied.",
			"리더인 %d번 브로커에 있는 레코드를 ISR의 %s 브로커가 복제하지 못했습니다.", state.Leader, events.Text(slices.Sorted(slices.Values(behind))))
	default:
		return Cause{}
	}
	if _, found := s.controller(); !found {
		return Cause{cause.And(Text{
			"With no active controller, neither the leader nor the ISR can change.", "액티브 컨트롤러가 없어 리더도 ISR도 바뀌지 않습니다.",
		}), 15}
	}
	return Cause{cause, 12}
}

// laggards returns the followers that a node has waited a while for, where it still leads.
func (s snapshot) laggards(n watched) []replication.Laggard {
	return slices.DeleteFunc(slices.Clone(n.state.Laggards), func(l replication.Laggard) bool {
		state, _ := s.image.Partition(l.TopicPartition)
		return n.status(s.now) != Up || state.Leader != n.id || n.reported.Sub(l.CaughtUp) < noticeableLag
	})
}
