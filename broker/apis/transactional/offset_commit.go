package transactional

import (
	"cmp"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/records"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// TxnOffsetCommit is sendOffsetsToTransaction. It goes to the group's coordinator, which
// is the leader of one more partition of the transaction, and asks as any leader does.
//
// Version 3 names the member, 4 knows TRANSACTION_ABORTABLE, 5 adds the partition
// by itself, and 6 names topics by id.
func (h *Handlers) TxnOffsetCommit(r *threads.Request, request *kmsg.TxnOffsetCommitRequest) {
	commit, unknown := h.decodeCommit(r.Session, request)
	respond := func(failures offsets.PartitionErrors, err error) {
		if (errors.Is(err, kerr.GroupIDNotFound) || errors.Is(err, kerr.StaleMemberEpoch)) && request.Version < 6 {
			err = kerr.IllegalGeneration
		}
		r.Reply(encodeCommit(request, func(name metadata.TopicPartition) error { return cmp.Or(unknown[name], err, failures[name]) }))
	}
	if len(commit.Offsets) == 0 {
		respond(nil, nil)
		return
	}
	a := &admission{
		id: request.TransactionalID, producer: records.Producer{ID: request.ProducerID, Epoch: request.ProducerEpoch},
		adds: request.Version >= 5, knowsAbortable: request.Version >= 4,
	}
	name := h.offsetsPartition(request.Group)
	origin, err := h.guard(a, name, -1)
	if err != nil {
		respond(nil, forGroup(err))
		return
	}
	commit.Part = coordinator.Part{Producer: a.producer, Origin: origin}
	h.ask(a, time.Now().Add(h.Config.AddPartitionsLongestBackoff), func() {
		if err := a.refused[name]; err != nil {
			respond(nil, a.forCommitter(err))
			return
		}
		member := groups.Identity{ID: request.MemberID, InstanceID: request.InstanceID}
		h.Groups.CommitInTransaction(member, request.Generation, commit, respond)
	})
}

// forGroup hides the partition behind a group's coordinator.
func forGroup(err error) error {
	if errors.Is(err, kerr.InvalidProducerEpoch) {
		return err
	}
	return kerr.NotCoordinator
}

// forCommitter keeps a client from taking the transaction coordinator's trouble for the group's.
func (a *admission) forCommitter(err error) error {
	if errors.Is(err, kerr.NotCoordinator) || errors.Is(err, kerr.CoordinatorNotAvailable) ||
		errors.Is(err, kerr.ConcurrentTransactions) && !a.adds {
		return kerr.CoordinatorLoadInProgress
	}
	return err
}

func (h *Handlers) decodeCommit(
	s *security.Session, request *kmsg.TxnOffsetCommitRequest,
) (offsets.CommitRequest, offsets.PartitionErrors) {
	commit := offsets.CommitRequest{Group: request.Group, Retention: -1}
	image, unknown := h.Image(), offsets.PartitionErrors{}
	refused := s.Authorize(security.Write, security.TransactionalID(request.TransactionalID))
	if refused == nil {
		refused = s.Authorize(security.Read, security.Group(request.Group))
	}
	for i := range request.Topics {
		topic := &request.Topics[i]
		name, err := fields.AllowedTopic(s, security.Read, image, topic.Topic, topic.TopicID, request.Version >= 6)
		err = cmp.Or(refused, err)
		topic.Topic = name
		for _, p := range topic.Partitions {
			partition := metadata.TopicPartition{Topic: name, Partition: p.Partition}
			_, exists := image.Partition(partition)
			if !exists || err != nil {
				unknown[partition] = cmp.Or[error](err, kerr.UnknownTopicOrPartition)
				continue
			}
			commit.Offsets = append(commit.Offsets, offsets.Offset{
				Partition: partition, Offset: p.Offset, LeaderEpoch: p.LeaderEpoch, Metadata: fields.Text(p.Metadata),
			})
		}
	}
	return commit, unknown
}

func encodeCommit(request *kmsg.TxnOffsetCommitRequest, errorOf func(metadata.TopicPartition) error) kmsg.Response {
	response := &kmsg.TxnOffsetCommitResponse{}
	for _, topic := range request.Topics {
		results := kmsg.TxnOffsetCommitResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		for _, p := range topic.Partitions {
			results.Partitions = append(results.Partitions, kmsg.TxnOffsetCommitResponseTopicPartition{
				Partition: p.Partition, ErrorCode: wire.Code(errorOf(metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition})),
			})
		}
		response.Topics = append(response.Topics, results)
	}
	return response
}
