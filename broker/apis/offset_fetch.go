package apis

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// offsetFetch tells a consumer where to start. Offset -1 says that there is no
// commit, and only then does the client look at auto.offset.reset.
//
// Version 2 lets null topics mean all, and adds an error for the whole group.
// Version 5 adds the leader epoch, 7 require_stable, 8 asks about many groups,
// 9 adds the member epoch, and 10 names topics by id.
func (h *Handlers) offsetFetch(r *threads.Request, request *kmsg.OffsetFetchRequest) {
	response := request.ResponseKind().(*kmsg.OffsetFetchResponse)
	if request.Version >= 8 {
		for _, group := range fields.DistinctBy(request.Groups, func(g kmsg.OffsetFetchRequestGroup) string { return g.Group }) {
			response.Groups = append(response.Groups, h.fetchCommits(r.Session, request.Version, request.RequireStable, group))
		}
		r.Reply(response)
		return
	}

	group := kmsg.OffsetFetchRequestGroup{Group: request.Group, MemberEpoch: -1}
	if request.Topics != nil {
		group.Topics = []kmsg.OffsetFetchRequestGroupTopic{}
	}
	for _, topic := range request.Topics {
		group.Topics = append(group.Topics, kmsg.OffsetFetchRequestGroupTopic{Topic: topic.Topic, Partitions: topic.Partitions})
	}
	answer := h.fetchCommits(r.Session, request.Version, request.RequireStable, group)
	response.ErrorCode = answer.ErrorCode
	for _, topic := range answer.Topics {
		older := kmsg.OffsetFetchResponseTopic{Topic: topic.Topic}
		for _, partition := range topic.Partitions {
			older.Partitions = append(older.Partitions, kmsg.OffsetFetchResponseTopicPartition(partition))
		}
		response.Topics = append(response.Topics, older)
	}
	r.Reply(response)
}

func (h *Handlers) fetchCommits(
	s *security.Session, version int16, requireStable bool, request kmsg.OffsetFetchRequestGroup,
) kmsg.OffsetFetchResponseGroup {
	image := h.Image()
	var asked []metadata.TopicPartition
	for i := range request.Topics {
		topic := &request.Topics[i]
		topic.Topic, _ = fields.TopicName(image, topic.Topic, topic.TopicID, version >= 10) // reported below
		for _, index := range topic.Partitions {
			asked = append(asked, metadata.TopicPartition{Topic: topic.Topic, Partition: index})
		}
	}
	commits, unstable, err := h.committed(s, request, asked, requireStable)
	answer := kmsg.OffsetFetchResponseGroup{Group: request.Group, ErrorCode: wire.Code(err)}
	if err != nil && version >= 2 {
		return answer
	}
	if request.Topics == nil {
		request.Topics = committedTopics(s, image, commits)
	}
	answered := map[metadata.TopicPartition]bool{}
	for _, topic := range request.Topics {
		found := kmsg.OffsetFetchResponseGroupTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		_, unknown := fields.AllowedTopic(s, security.Describe, image, topic.Topic, topic.TopicID, version >= 10)
		for _, index := range topic.Partitions {
			partition := metadata.TopicPartition{Topic: topic.Topic, Partition: index}
			if answered[partition] {
				continue // as with distinct: its metadata may be a thousand times its name
			}
			answered[partition] = unknown == nil
			commit := cmp.Or(commits[partition], &offsets.Commit{Offset: -1, LeaderEpoch: -1})
			var wait error
			if unstable[partition] || unknown != nil {
				commit = &offsets.Commit{Offset: -1, LeaderEpoch: -1}
				wait = kerr.UnstableOffsetCommit
			}
			found.Partitions = append(found.Partitions, kmsg.OffsetFetchResponseGroupTopicPartition{
				Partition: index, Offset: commit.Offset, LeaderEpoch: commit.LeaderEpoch, Metadata: &commit.Metadata,
				ErrorCode: wire.Code(cmp.Or(err, unknown, wait)),
			})
		}
		answer.Topics = append(answer.Topics, found)
	}
	return answer
}

func (h *Handlers) committed(s *security.Session, request kmsg.OffsetFetchRequestGroup, asked []metadata.TopicPartition,
	requireStable bool,
) (commits offsets.Commits, unstable map[metadata.TopicPartition]bool, err error) {
	if err := s.Authorize(security.Describe, security.Group(request.Group)); err != nil {
		return nil, nil, err
	}
	if request.MemberID != nil || request.MemberEpoch >= 0 {
		if err := h.Groups.CheckFetch(request.Group, fields.Text(request.MemberID), request.MemberEpoch); err != nil {
			return nil, nil, err
		}
	}
	if requireStable {
		return h.Groups.Stable(request.Group, asked)
	}
	commits, err = h.Groups.Committed(request.Group, asked)
	return commits, nil, err
}

// committedTopics is the request that "all topics" stands for.
func committedTopics(s *security.Session, image *metadata.Image, commits offsets.Commits) []kmsg.OffsetFetchRequestGroupTopic {
	var topics []kmsg.OffsetFetchRequestGroupTopic
	for _, partition := range commits.Partitions() {
		topic := image.Topics[partition.Topic]
		if topic == nil || !s.May(security.Describe, security.Topic(topic.Name)) {
			continue
		}
		if len(topics) == 0 || topics[len(topics)-1].Topic != topic.Name {
			topics = append(topics, kmsg.OffsetFetchRequestGroupTopic{Topic: topic.Name, TopicID: topic.ID})
		}
		last := &topics[len(topics)-1]
		last.Partitions = append(last.Partitions, partition.Partition)
	}
	return topics
}
