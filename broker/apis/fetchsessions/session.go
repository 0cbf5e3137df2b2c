package fetchsessions

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// session is what one reader has asked for, and what it has been told.
//
// In Kafka: FetchSession.
type session struct {
	id           int32
	principal    string
	usesTopicIDs bool
	privileged   atomic.Bool // it is a follower's
	standing                 // guarded by the cache's lock

	mu         sync.Mutex // guards the rest
	epoch      int32      // of the request that is expected next
	partitions map[partitionKey]*cachedPartition
	order      []*cachedPartition // in which they are read
	bytes      int                // about how much memory they take
}

// partitionKey has a topic's name or, from version 13 on, its id. A topic that is
// deleted and made again has a new id, so it inherits nothing from the old one.
type partitionKey struct {
	topic     string
	topicID   metadata.UUID
	partition int32
}

// cachedPartition is one partition of a session.
//
// In Kafka: CachedPartition.
type cachedPartition struct {
	partitionKey
	wanted kmsg.FetchRequestTopicPartition

	// What the reader was last told. A high watermark of -1 has the next response sent whatever it is.
	highWatermark  int64
	logStartOffset int64
}

// update takes in the partitions that a request adds, changes and forgets.
func (s *session) update(request *kmsg.FetchRequest) {
	for _, topic := range request.Topics {
		for _, wanted := range topic.Partitions {
			key := s.key(topic.Topic, topic.TopicID, wanted.Partition)
			if s.partitions[key] == nil {
				s.partitions[key] = &cachedPartition{partitionKey: key, highWatermark: -1}
				s.order = append(s.order, s.partitions[key])
				s.bytes += key.bytes()
			}
			wanted.UnknownTags = kmsg.Tags{} // they point into the request's buffer
			s.partitions[key].wanted = wanted
		}
	}
	if isFull(request) || len(request.ForgottenTopics) == 0 {
		return
	}
	for _, topic := range request.ForgottenTopics {
		for _, partition := range topic.Partitions {
			key := s.key(topic.Topic, topic.TopicID, partition)
			if s.partitions[key] != nil {
				delete(s.partitions, key)
				s.bytes -= key.bytes()
			}
		}
	}
	s.order = slices.DeleteFunc(s.order, func(p *cachedPartition) bool { return s.partitions[p.partitionKey] == nil })
}

func (s *session) key(topic string, topicID metadata.UUID, partition int32) partitionKey {
	if s.usesTopicIDs {
		return partitionKey{topicID: topicID, partition: partition}
	}
	return partitionKey{topic: topic, partition: partition}
}

// topics lists the session's partitions as a full request would.
func (s *session) topics() (topics []kmsg.FetchRequestTopic) {
	for _, p := range s.order {
		last := len(topics) - 1
		if last < 0 || topics[last].Topic != p.topic || topics[last].TopicID != p.topicID {
			topics = append(topics, kmsg.FetchRequestTopic{Topic: p.topic, TopicID: p.topicID})
			last++
		}
		topics[last].Partitions = append(topics[last].Partitions, p.wanted)
	}
	return topics
}

// rememberAll takes note of the response that opens the session.
func (s *session) rememberAll(response *kmsg.FetchResponse) {
	for _, topic := range response.Topics {
		for _, result := range topic.Partitions {
			s.partitions[s.key(topic.Topic, topic.TopicID, result.Partition)].remember(result)
		}
	}
}

// trim leaves in a response the partitions that have records or news.
func (s *session) trim(response *kmsg.FetchResponse, regions []*wire.Region) (kept []*wire.Region) {
	served := map[*cachedPartition]bool{}
	full := response.Topics
	response.Topics = nil
	for _, topic := range full {
		results := kmsg.FetchResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		for _, result := range topic.Partitions {
			p := s.partitions[s.key(topic.Topic, topic.TopicID, result.Partition)]
			records := regions[0]
			regions = regions[1:]
			if records != nil {
				served[p] = true
			}
			if records != nil || p.isNews(result) {
				results.Partitions = append(results.Partitions, result)
				kept = append(kept, records)
			}
			p.remember(result)
		}
		if len(results.Partitions) > 0 {
			response.Topics = append(response.Topics, results)
		}
	}
	s.moveToBack(served)
	return kept
}

// isNews reports whether a result with no records has to be sent.
//
// In Kafka: CachedPartition.maybeUpdateResponseData.
func (p *cachedPartition) isNews(result kmsg.FetchResponseTopicPartition) bool {
	moved := result.HighWatermark != p.highWatermark || result.LogStartOffset != p.logStartOffset
	mustAct := result.ErrorCode != 0 || result.DivergingEpoch.EndOffset >= 0 || result.PreferredReadReplica >= 0
	return moved || mustAct
}

func (p *cachedPartition) remember(result kmsg.FetchResponseTopicPartition) {
	p.highWatermark = result.HighWatermark
	p.logStartOffset = result.LogStartOffset
	if result.ErrorCode != 0 {
		p.highWatermark = -1 // the end of the error will be news too
	}
}

// moveToBack makes partitions take turns. A response has room for only so many bytes,
// and a busy partition that stayed at the front would use them all, every time.
func (s *session) moveToBack(served map[*cachedPartition]bool) {
	if len(served) == 0 {
		return
	}
	var front, back []*cachedPartition
	for _, p := range s.order {
		if served[p] {
			back = append(back, p)
		} else {
			front = append(front, p)
		}
	}
	s.order = slices.Concat(front, back)
}
