package groups

import (
	"testing"
	"time"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	end := func(m member) func() any {
		m.lastHeartbeat = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
		m.sessionTimeout, m.rebalanceTimeout = 45*time.Second, 5*time.Minute
		return func() any {
			if m.sessionEnd().Equal(never) {
				return "never"
			}
			return m.sessionEnd().Format(time.TimeOnly)
		}
	}
	cases.Check("The last heartbeat came at 12:00:00. The session timeout is 45 s, and the rebalance timeout 5 minutes. Silence is measured from that heartbeat, by the first.",
		"마지막 하트비트는 12:00:00에 왔습니다. 세션 타임아웃은 45초, 리밸런스 타임아웃은 5분입니다. 그 하트비트부터 세션 타임아웃으로 계산합니다.",
		"12:00:45", end(member{}))
	cases.Check("The member's JoinGroup is waiting for its answer, so it cannot send a heartbeat. Its session must not end.",
		"멤버의 JoinGroup이 응답을 기다리는 중이어서 하트비트를 보낼 수 없습니다. 세션이 만료되면 안 됩니다.",
		"never", end(member{awaitingJoin: func(JoinResult, error) {}}))
	cases.Check("The member's SyncGroup is waiting for the leader's assignment. It cannot send a heartbeat then either.",
		"멤버의 SyncGroup이 리더의 할당 결과를 기다리는 중입니다. 이때도 하트비트를 보낼 수 없습니다.",
		"never", end(member{awaitingSync: func(SyncResult, error) {}}))
}
