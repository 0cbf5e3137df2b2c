package fetchsessions

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// Two session epochs ask for a full fetch. Any other continues a session.
const (
	initialEpoch = 0  // and a new session, if there is room
	finalEpoch   = -1 // and no session
)

// Cache holds a broker's fetch sessions.
type Cache struct {
	slots    int // max.incremental.fetch.session.cache.slots
	maxBytes int
	said     events.Once

	mu       sync.Mutex // guards the rest, and each session's standing; taken after a session's lock
	sessions map[int32]*session
	bytes    int
}

// NewCache returns a cache with room for that many sessions.
func NewCache(slots int) *Cache {
	return &Cache{slots: slots, maxBytes: maxCacheBytes, sessions: map[int32]*session{}}
}

// Expand adds to an incremental request all the partitions that its session holds. After
// an error, the reader must start again with a full fetch.
//
// In Kafka: FetchManager.newContext.
func (c *Cache) Expand(principal string, request *kmsg.FetchRequest, now time.Time) error {
	s := c.find(principal, request.SessionID)
	if isFull(request) {
		if s != nil {
			c.remove(s) // that is how a reader closes one
		}
		return nil
	}
	if s == nil {
		return kerr.FetchSessionIDNotFound
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case request.SessionEpoch != s.epoch:
		return kerr.InvalidFetchSessionEpoch
	case usesTopicIDs(request) != s.usesTopicIDs:
		return kerr.FetchSessionTopicIDError
	}
	s.epoch = wire.NextSessionEpoch(s.epoch)
	s.update(request)
	request.Topics = s.topics()
	if len(request.Topics) == 0 {
		c.remove(s)
		request.SessionEpoch = finalEpoch
		return nil
	}
	if !c.keep(s, now) {
		return kerr.FetchSessionIDNotFound
	}
	return nil
}

// Trim takes out of a full response the partitions that the reader knows all about, or
// opens the session that a full fetch has asked for. There is one region for each of the
// response's partitions, both before and after.
//
// In Kafka: FetchContext.updateAndGenerateResponseData.
func (c *Cache) Trim(
	principal string, request *kmsg.FetchRequest, response *kmsg.FetchResponse, regions []*wire.Region, now time.Time,
) []*wire.Region {
	if request.SessionEpoch == finalEpoch {
		return regions
	}
	if request.SessionEpoch == initialEpoch {
		response.SessionID = c.open(principal, request, response, now)
		return regions
	}
	s := c.find(principal, request.SessionID)
	if s == nil {
		return refuse(response, regions, kerr.FetchSessionIDNotFound) // it was evicted while the request was parked
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.epoch != wire.NextSessionEpoch(request.SessionEpoch) {
		return refuse(response, regions, kerr.InvalidFetchSessionEpoch) // a later request has overtaken this one
	}
	if servesFollower(request, response) {
		s.privileged.Store(true)
	}
	response.SessionID = s.id
	return s.trim(response, regions)
}

// open returns the id of a new session, or 0 if there is no room for one.
func (c *Cache) open(principal string, request *kmsg.FetchRequest, response *kmsg.FetchResponse, now time.Time) int32 {
	s := &session{
		principal: principal, usesTopicIDs: usesTopicIDs(request),
		epoch: wire.NextSessionEpoch(initialEpoch), partitions: map[partitionKey]*cachedPartition{},
	}
	s.privileged.Store(servesFollower(request, response))
	s.update(request)
	s.rememberAll(response)
	return c.add(s, now)
}

// find returns nil for somebody else's session, as if there were none.
func (c *Cache) find(principal string, id int32) *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sessions[id]
	if s == nil || s.principal != principal {
		return nil
	}
	return s
}

func refuse(response *kmsg.FetchResponse, regions []*wire.Region, err *kerr.Error) []*wire.Region {
	for _, region := range regions {
		if region != nil {
			region.Release()
		}
	}
	response.ErrorCode = err.Code
	response.Topics = nil
	return nil
}

func isFull(request *kmsg.FetchRequest) bool {
	return request.SessionEpoch == initialEpoch || request.SessionEpoch == finalEpoch
}

func usesTopicIDs(request *kmsg.FetchRequest) bool { return request.Version >= 13 }

// servesFollower does not take a request's word for it. Anyone can claim a replica id,
// but only a follower is then given a partition without an error.
func servesFollower(request *kmsg.FetchRequest, response *kmsg.FetchResponse) bool {
	if request.ReplicaID < 0 && request.ReplicaState.ID < 0 {
		return false
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if partition.ErrorCode == 0 {
				return true
			}
		}
	}
	return false
}
