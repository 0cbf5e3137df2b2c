package replication

import (
	"fmt"
	"testing"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	// advance is asked of broker 1, whose log ends at 10. Broker 2 has 8, and broker 3 has 6.
	advance := func(highWatermark int64, isr []int32, change func(*replica)) func() any {
		log := &exerciseLog{highWatermark: highWatermark}
		r := &replica{brokerID: 1, log: log, image: new(metadata.Image)}
		r.state = metadata.Partition{Replicas: []int32{1, 2, 3}, ISR: isr, Leader: 1}
		r.settings.MinInSyncReplicas = 1
		r.leading = &leadership{followers: map[int32]*followerState{2: {logEndOffset: 8}, 3: {logEndOffset: 6}}}
		if change != nil {
			change(r)
		}
		return func() any {
			moved := r.advanceHighWatermark(time.Now())
			return fmt.Sprintf("high watermark=%d moved=%v", log.highWatermark, moved)
		}
	}
	all := []int32{1, 2, 3}
	cases.Check("The leader's log ends at 10, and its in-sync followers' at 8 and 6. The mark is at 4. Move it to what all of them have.",
		"리더의 LEO는 10, ISR에 속한 팔로워들은 8과 6이고 하이 워터마크는 4입니다. 모두가 가진 곳까지 올려야 합니다.",
		"high watermark=6 moved=true", advance(4, all, nil))
	cases.Check("The logs end at 10, 8 and 6, and the last has left the ISR. Nobody waits for it any more.",
		"LEO는 10, 8, 6이고 마지막 레플리카는 ISR에서 빠졌습니다. 그 레플리카는 더 기다리지 않습니다.",
		"high watermark=8 moved=true", advance(4, []int32{1, 2}, nil))
	cases.Check("The leader is alone in the ISR, with min.insync.replicas=1. Its log ends at 10.",
		"ISR에 리더만 있고 min.insync.replicas=1입니다. 리더의 LEO는 10입니다.",
		"high watermark=10 moved=true", advance(4, []int32{1}, nil))
	cases.Check("The logs end at 10, 8 and 6, and the mark is at 6 already. It has not moved.",
		"LEO는 10, 8, 6이고 하이 워터마크는 이미 6입니다. 움직이지 않은 것입니다.",
		"high watermark=6 moved=false", advance(6, all, nil))
	cases.Check("The mark is at 7, and a follower is known to have only 6. Consumers may have read up to 7, so it never goes back.",
		"하이 워터마크는 7인데 한 팔로워는 6까지만 확인되었습니다. 컨슈머가 이미 7까지 읽었을 수 있으므로 되돌리면 안 됩니다.",
		"high watermark=7 moved=false", advance(7, all, nil))
	cases.Check("The ISR has two members, and min.insync.replicas is 3. The mark stays at 4, or records would be committed on too few copies.",
		"ISR은 2개이고 min.insync.replicas는 3입니다. 너무 적은 복제본으로 커밋하지 않도록 4에 머물러야 합니다.",
		"high watermark=4 moved=false", advance(4, []int32{1, 2}, func(r *replica) { r.settings.MinInSyncReplicas = 3 }))
	cases.Check("This replica is a follower. Only the leader works the mark out, so it stays at 4.",
		"이 레플리카는 팔로워입니다. 하이 워터마크는 리더만 계산하므로 4 그대로입니다.",
		"high watermark=4 moved=false", advance(4, all, func(r *replica) { r.leading, r.state.Leader = nil, 2 }))
	cases.Check("The leader has asked the controller to add the follower at 6 to the ISR. It may be in already, so wait for it: use r.maximalISR(now).",
		"리더가 LEO 6인 팔로워를 ISR에 넣어 달라고 컨트롤러에 요청했습니다. 이미 들어갔을 수 있으므로 기다려야 합니다. r.maximalISR(now)를 쓰세요.",
		"high watermark=6 moved=true", advance(4, []int32{1, 2}, func(r *replica) { r.leading.pendingISR = &pendingISR{isr: all} }))
	cases.Check("The followers have 8 and 6, but only 5 of the leader's own records count so far. Ask r.endOffsetOf for the leader too.",
		"팔로워는 8과 6까지 가졌지만 리더 자신의 레코드는 아직 5까지만 인정됩니다. 리더에 대해서도 r.endOffsetOf를 쓰세요.",
		"high watermark=5 moved=true", advance(4, all, func(r *replica) { r.settings.FlushBeforeAck, r.leading.mustFlushTo = true, 10 }))
}

type exerciseLog struct {
	partitionLog
	highWatermark int64
}

func (l *exerciseLog) LogEndOffset() int64  { return 10 }
func (l *exerciseLog) RecoveryPoint() int64 { return 5 }
func (l *exerciseLog) HighWatermark() int64 { return l.highWatermark }

func (l *exerciseLog) SetHighWatermark(offset int64) {
	l.highWatermark = offset
}
