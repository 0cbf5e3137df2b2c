package groups

import (
	"time"
)

// Identity is who a request says that it comes from.
type Identity struct {
	ID         string  // given by the coordinator, and new for each process
	InstanceID *string // group.instance.id, which outlives the process; usually nil
}

// Member is one consumer, as the leader and the tools see it.
type Member struct {
	Identity
	ClientID, ClientHost string
	// Subscription says which topics it wants, and Assignment which partitions it got.
	// The coordinator passes both on as bytes: only the clients need to understand them.
	Subscription, Assignment []byte
}

// member is a Member, and what only the coordinator knows about it.
//
// In Kafka: ClassicGroupMember.
type member struct {
	Member
	protocols []Protocol // the assignors that it can run, favourite first

	// The session timeout notices a process that is gone. The rebalance timeout
	// is the client's max.poll.interval.ms: a member joins from inside poll, so
	// it may need that long to finish the records that it has.
	sessionTimeout, rebalanceTimeout time.Duration
	lastHeartbeat                    time.Time

	// A request that waits is only its callback, kept here. It holds no thread.
	awaitingJoin func(JoinResult, error)
	awaitingSync func(SyncResult, error)
	sentSync     bool // it has sent SyncGroup in this generation
}

func (m *member) joined() bool  { return m.awaitingJoin != nil }
func (m *member) missing() bool { return m.awaitingJoin == nil }
func (m *member) syncing() bool { return m.awaitingSync != nil }

// sessionEnd is when the member's silence will have lasted too long. A member
// whose request is waiting here cannot send another, so it has no such time.
func (m *member) sessionEnd() time.Time {
	if m.awaitingJoin != nil || m.awaitingSync != nil {
		return never
	}
	return m.lastHeartbeat.Add(m.sessionTimeout)
}

func (g *group) respondToJoin(m *member, result JoinResult, err error) {
	respond := m.awaitingJoin
	if respond != nil {
		m.awaitingJoin = nil
		g.out.Reply(func() { respond(result, err) })
	}
}

func (g *group) respondToSync(m *member, result SyncResult, err error) {
	respond := m.awaitingSync
	if respond != nil {
		m.awaitingSync = nil
		g.out.Reply(func() { respond(result, err) })
	}
}

// failWaiting fails whichever request the member has waiting.
func (g *group) failWaiting(m *member, err error) {
	g.respondToJoin(m, JoinResult{MemberID: m.ID}, err)
	g.respondToSync(m, SyncResult{}, err)
}
