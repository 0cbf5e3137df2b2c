package fetchsessions

import (
	"math"
	"math/rand/v2"
	"time"

	"glassbroker/broker/events"
)

const (
	// evictAfter is how long a session must have gone unused before just anyone may take its place.
	evictAfter = 2 * time.Minute

	// Kafka counts only sessions, but a reader may put any number of partitions in one.
	maxCacheBytes   = 128 << 20
	maxSessionBytes = 16 << 20
	partitionBytes  = 256 // about what a cachedPartition takes, with its place in the map
)

// standing is what the cache judges a session by.
type standing struct {
	lastUsed time.Time
	charged  int // its part of the cache's bytes
}

func (k partitionKey) bytes() int { return partitionBytes + len(k.topic) }

// add gives a new session an id, if there is room for it. A reader that gets 0
// loses nothing but the saving: it goes on with full fetches.
//
// In Kafka: FetchSessionCacheShard.maybeCreateSession.
func (c *Cache) add(s *session, now time.Time) (id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.makeRoom(s, c.slots-1, now) {
		c.explainRefusal(s)
		return 0
	}
	// After a restart, an id that a reader still has must not lead to some other session.
	for s.id == 0 || c.sessions[s.id] != nil {
		s.id = rand.Int32N(math.MaxInt32)
	}
	c.sessions[s.id] = s
	c.charge(s, now)
	return s.id
}

// keep notes that a session has been used, and drops it if it has outgrown the room
// that there is. The caller holds the session's lock.
func (c *Cache) keep(s *session, now time.Time) (kept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[s.id] != s {
		return false
	}
	if !c.makeRoom(s, c.slots, now) {
		c.drop(s)
		return false
	}
	c.charge(s, now)
	return true
}

// makeRoom evicts until there are at most that many sessions, and bytes enough for s.
func (c *Cache) makeRoom(s *session, sessions int, now time.Time) (made bool) {
	if s.bytes > maxSessionBytes {
		return false
	}
	for len(c.sessions) > sessions || c.bytes-s.charged+s.bytes > c.maxBytes {
		victim := c.chooseVictim(s, now)
		if victim == nil {
			return false
		}
		c.drop(victim)
		c.said.Log("", events.Network.Info("fetch-session-evicted",
			"fetch session {session}, last used {idle} ago, makes room for another: the cache is full, and gives up a session that "+
				"has not been used for {limit}, or a consumer's for a follower's. Later ones are not logged",
			"session", victim.id, "idle", now.Sub(victim.lastUsed), "limit", evictAfter))
	}
	return true
}

// chooseVictim returns the least recently used of the sessions that s may evict, or nil.
// One that is in use gives way only to a follower's. If any newcomer could evict, one
// reader too many would have them all evict each other in turn.
//
// In Kafka: FetchSessionCacheShard.tryEvict.
func (c *Cache) chooseVictim(s *session, now time.Time) (victim *session) {
	for _, other := range c.sessions {
		stale := now.Sub(other.lastUsed) > evictAfter
		outranked := s.privileged.Load() && !other.privileged.Load()
		if other == s || !stale && !outranked {
			continue
		}
		if victim == nil || other.lastUsed.Before(victim.lastUsed) {
			victim = other
		}
	}
	return victim
}

func (c *Cache) charge(s *session, now time.Time) {
	c.bytes += s.bytes - s.charged
	s.standing = standing{lastUsed: now, charged: s.bytes}
}

func (c *Cache) remove(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(s)
}

// drop is remove, for a caller that holds the cache's lock.
func (c *Cache) drop(s *session) {
	if c.sessions[s.id] == s {
		delete(c.sessions, s.id)
		c.bytes -= s.charged
	}
}

func (c *Cache) explainRefusal(s *session) {
	c.said.Log("", events.Network.Info("fetch-session-declined",
		"a reader of {partitions} partition(s) gets no fetch session, and will name them all in every fetch: the cache holds "+
			"{sessions} session(s) in {bytes} bytes, and max.incremental.fetch.session.cache.slots is {slots}. Later ones are not logged",
		"partitions", len(s.order), "sessions", len(c.sessions), "bytes", c.bytes, "slots", c.slots))
}
