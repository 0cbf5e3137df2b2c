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
	// The two are the clients' own business: the coordinator passes them on.
	Subscription, Assignment []byte
}

type member struct {
	Member
	protocols []Protocol // the assignors that it can run, favourite first

	// The session timeout notices a process that is gone. The rebalance timeout
	// is the client's max.poll.interval.ms: a member joins from inside poll, so
	// it may need that long to finish the records that it has.
	sessionTimeout, rebalanceTimeout time.Duration
	lastHeard                        time.Time

	// A request that waits is only its callback, kept here. It holds no thread.
	awaitingJoin func(JoinResult, error)
	awaitingSync func(SyncResult, error)
	synced       bool // it has sent SyncGroup in this generation
}

func (m *member) joined() bool  { return m.awaitingJoin != nil }
func (m *member) missing() bool { return m.awaitingJoin == nil }

// sessionEnd is when the member's silence will have lasted too long. A member
// whose request is waiting here cannot send another, so it has no such time.
func (m *member) sessionEnd() time.Time {
	if m.awaitingJoin != nil || m.awaitingSync != nil {
		return never
	}
	return m.lastHeard.Add(m.sessionTimeout)
}

func (g *group) answerJoin(m *member, result JoinResult, err error) {
	if respond := m.awaitingJoin; respond != nil {
		m.awaitingJoin = nil
		g.reply(func() { respond(result, err) })
	}
}

func (g *group) answerSync(m *member, result SyncResult, err error) {
	if respond := m.awaitingSync; respond != nil {
		m.awaitingSync = nil
		g.reply(func() { respond(result, err) })
	}
}

// refuse fails whichever request the member has waiting.
func (g *group) refuse(m *member, err error) {
	g.answerJoin(m, JoinResult{MemberID: m.ID}, err)
	g.answerSync(m, SyncResult{}, err)
}

// ids names members in an event.
func ids(members []*member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.ID)
	}
	return names
}
