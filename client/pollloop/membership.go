package pollloop

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

const noGeneration = -1

// standing is what a member knows of its place in the group.
type standing struct {
	id           string
	generation   int32     // noGeneration while it is outside the group
	joining      bool      // between JoinGroup and the answer to SyncGroup
	rejoinReason string    // why it must join again, or ""
	fenced       error     // another process has taken its group.instance.id
	workingSince time.Time // when Poll last returned; zero inside Poll

	handOver // for lab 19
}

// membership is the only state that the goroutines share.
type membership struct {
	mu sync.Mutex
	standing
}

func (m *membership) current() standing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.standing
}

func (m *membership) update(change func(*standing)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.standing)
}

func (m *membership) setWorkingSince(since time.Time) {
	m.update(func(s *standing) { s.workingSince = since })
}

func (m *membership) requestRejoin(reason string) {
	m.update(func(s *standing) { s.rejoinReason = cmp.Or(s.rejoinReason, reason) })
}

// resign forgets the membership, and returns the id that it had.
func (m *membership) resign(reason string) (id string) {
	m.update(func(s *standing) {
		id = s.id
		s.id, s.generation, s.rejoinReason = "", noGeneration, reason
	})
	return id
}

// heard acts on the coordinator's answer to a request that was sent as sender.
func (m *membership) heard(sender standing, answer error) {
	m.update(func(s *standing) {
		switch {
		case s.id != sender.id || s.generation != sender.generation || s.joining != sender.joining:
			// A late answer, about a generation that is over.
		case errors.Is(answer, kerr.RebalanceInProgress):
			s.rejoinReason = "group is already rebalancing"
		case errors.Is(answer, kerr.IllegalGeneration):
			s.generation, s.rejoinReason = noGeneration, "encountered ILLEGAL_GENERATION"
		case errors.Is(answer, kerr.UnknownMemberID):
			s.id, s.generation, s.rejoinReason = "", noGeneration, "encountered UNKNOWN_MEMBER_ID"
		case errors.Is(answer, kerr.FencedInstanceID):
			s.generation, s.fenced = noGeneration, answer
		}
	})
}
