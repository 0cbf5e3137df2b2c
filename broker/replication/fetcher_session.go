package replication

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// fetchSession is the follower's side of a fetch session (KIP-227): its copy of what the
// leader remembers. Package fetchsessions is the leader's side.
//
// A request names only the partitions whose position has changed, and a response only those
// that have news. This type fills in the rest, so the rules of replication get a response
// for every partition, the same one that they would get with no session.
//
// In Kafka: FetchSessionHandler.
type fetchSession struct {
	id         int32 // 0 if the leader has given none
	epoch      int32 // of the next request; 0 asks for a new session, and closes the old
	partitions map[partitionID]sessionPartition
}

// partitionID tells a partition from one of the same name in a topic that was deleted.
type partitionID struct {
	topicID   metadata.UUID
	partition int32
}

type sessionPartition struct {
	position Position      // what the leader was last asked
	last     fetchResponse // and what it last said, less the records
}

var errMismatchedResponse = errors.New("its response does not match the request")

func (q fetchRequest) id() partitionID {
	return partitionID{topicID: q.partition.replica.topicID, partition: q.partition.replica.name.Partition}
}

// changes returns what the leader does not know: the partitions that are new or have
// another position, and those that are no longer wanted. A leader epoch is part of a
// position, and so is the end of a log that has been cut.
func (s *fetchSession) changes(requests []fetchRequest) (changed []fetchRequest, forgotten []partitionID) {
	wanted := make(map[partitionID]bool, len(requests))
	for _, q := range requests {
		wanted[q.id()] = true
		known, inSession := s.partitions[q.id()]
		if !inSession || known.position != q.position {
			changed = append(changed, q)
		}
	}
	for id := range s.partitions {
		if !wanted[id] {
			forgotten = append(forgotten, id)
		}
	}
	return changed, forgotten
}

// complete returns a response for each request, and moves the session on.
func (s *fetchSession) complete(requests []fetchRequest, response *kmsg.FetchResponse) ([]fetchResponse, error) {
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, err
	}
	sent := decodeResponses(response)
	responses := make([]fetchResponse, len(requests))
	partitions := make(map[partitionID]sessionPartition, len(requests))
	for i, q := range requests {
		got, err := s.responseFor(q.id(), sent)
		if err != nil {
			return nil, err
		}
		responses[i] = got
		partitions[q.id()] = sessionPartition{
			position: q.position,
			last:     fetchResponse{err: got.err, logStartOffset: got.logStartOffset, highWatermark: got.highWatermark},
		}
	}
	if response.SessionID == 0 {
		*s = fetchSession{} // the leader has no room for one, so the next fetch is full too
	} else {
		*s = fetchSession{id: response.SessionID, epoch: wire.NextSessionEpoch(s.epoch), partitions: partitions}
	}
	return responses, nil
}

// responseFor reads silence as "the same again". That matters when the follower could not
// use the last response: the leader will not repeat a high watermark that it has sent.
func (s *fetchSession) responseFor(id partitionID, sent map[partitionID]fetchResponse) (fetchResponse, error) {
	got, wasSent := sent[id]
	if wasSent {
		return got, nil
	}
	known, inSession := s.partitions[id]
	if !inSession || known.last.err != nil {
		return fetchResponse{}, errMismatchedResponse
	}
	return known.last, nil
}

// restart follows any failure, since there is no knowing how much of the request the
// leader has taken in. The next fetch is a full one.
func (s *fetchSession) restart() {
	*s = fetchSession{id: s.id}
}

// isSessionError spots a leader that has restarted or evicted the session. It is alive and well.
func isSessionError(err error) bool {
	return errors.Is(err, kerr.FetchSessionIDNotFound) || errors.Is(err, kerr.InvalidFetchSessionEpoch)
}
