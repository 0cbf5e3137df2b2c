package apis

import (
	"cmp"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// offsetCommit stores a group's place in some partitions, and answers once
// that is replicated.
//
// Version 5 drops the retention time, 6 adds the leader epoch, 7 static members,
// 9 member epochs and GROUP_ID_NOT_FOUND, and 10 names topics by id.
func (h *Handlers) offsetCommit(r *threads.Request, request *kmsg.OffsetCommitRequest) {
	member := groups.Committer{
		Identity:   groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID},
		Generation: request.Generation, KnowsEpochs: request.Version >= 9,
	}
	commit := offsets.CommitRequest{Group: request.Group, Retention: time.Duration(request.RetentionTimeMillis) * time.Millisecond}
	image, unknown := h.Image(), offsets.PartitionErrors{}
	notItsGroup := r.Session.Authorize(security.Read, security.Group(request.Group))
	for i := range request.Topics {
		topic := &request.Topics[i]
		name, err := fields.AllowedTopic(r.Session, security.Read, image, topic.Topic, topic.TopicID, request.Version >= 10)
		err = cmp.Or(notItsGroup, err)
		topic.Topic = name
		for _, p := range topic.Partitions {
			partition := metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			if _, exists := image.Partition(partition); exists && err == nil {
				commit.Offsets = append(commit.Offsets, offsets.Offset{
					Partition: partition, Offset: p.Offset, LeaderEpoch: p.LeaderEpoch, Metadata: fields.Text(p.Metadata),
				})
			} else {
				unknown[partition] = cmp.Or[error](err, kerr.UnknownTopicOrPartition)
			}
		}
	}
	respond := func(failures offsets.PartitionErrors, err error) {
		if errors.Is(err, kerr.GroupIDNotFound) && request.Version < 9 {
			err = kerr.IllegalGeneration
		}
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		for _, topic := range request.Topics {
			if len(topic.Partitions) == 0 {
				continue
			}
			answer := kmsg.OffsetCommitResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, p := range topic.Partitions {
				partition := metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
				answer.Partitions = append(answer.Partitions, kmsg.OffsetCommitResponseTopicPartition{
					Partition: p.Partition, ErrorCode: wire.Code(cmp.Or(unknown[partition], err, failures[partition])),
				})
			}
			response.Topics = append(response.Topics, answer)
		}
		r.Reply(response)
	}
	if len(commit.Offsets) == 0 {
		respond(nil, nil)
		return
	}
	// The request parks as an acks=all Produce does, and is finished in the same way.
	h.Groups.Commit(member, commit, respond)
}
