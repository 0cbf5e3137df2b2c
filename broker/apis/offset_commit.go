package apis

import (
	"cmp"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// offsetCommit stores a group's place in some partitions, and answers once
// that is replicated.
//
// Version 5 drops the retention time, 6 adds the leader epoch, 7 static members,
// 9 GROUP_ID_NOT_FOUND, and 10 names topics by id.
func (s *Server) offsetCommit(c *call, request *kmsg.OffsetCommitRequest) {
	commit := groups.CommitRequest{
		Identity:   groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID},
		Generation: request.Generation, Retention: time.Duration(request.RetentionTimeMillis) * time.Millisecond,
	}
	image, unknown := s.Image(), groups.Outcome{}
	for i := range request.Topics {
		topic := &request.Topics[i]
		name, err := topicName(image, topic.Topic, topic.TopicID, request.Version >= 10)
		topic.Topic = name
		for _, p := range topic.Partitions {
			partition := metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			if _, exists := image.Partition(partition); exists {
				commit.Offsets = append(commit.Offsets, groups.Offset{
					Partition: partition, Offset: p.Offset, LeaderEpoch: p.LeaderEpoch, Metadata: valueOf(p.Metadata),
				})
			} else {
				unknown[partition] = cmp.Or[error](err, kerr.UnknownTopicOrPartition)
			}
		}
	}
	respond := func(outcome groups.Outcome, err error) {
		if errors.Is(err, kerr.GroupIDNotFound) && request.Version < 9 {
			err = kerr.IllegalGeneration
		}
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		for _, topic := range request.Topics {
			answer := kmsg.OffsetCommitResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, p := range topic.Partitions {
				partition := metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
				answer.Partitions = append(answer.Partitions, kmsg.OffsetCommitResponseTopicPartition{
					Partition: p.Partition, ErrorCode: wire.Code(cmp.Or(unknown[partition], err, outcome[partition])),
				})
			}
			response.Topics = append(response.Topics, answer)
		}
		c.reply(response)
	}
	if len(commit.Offsets) == 0 {
		respond(nil, nil)
		return
	}
	s.Groups.Commit(request.Group, commit, respond)
}
