package live

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const (
	mostWaits = 20
	// A follower is behind for a moment after every write.
	noticeableLag = 1500 * time.Millisecond
	// A member's heartbeats are up to five seconds apart, unless it is told otherwise.
	noticeableSilence = 6 * time.Second
)

// Wait is something that will happen unless the cause goes away first.
type Wait struct {
	Key     string `json:"key"`
	Text    Text   `json:"text"`
	Chapter int    `json:"chapter"`
	// LeftMS comes from the deadline of whoever waits. Without it, there is no deadline.
	LeftMS *int64 `json:"leftMs,omitempty"`
}

func (s snapshot) until(deadline time.Time) *int64 {
	if deadline.IsZero() {
		return nil
	}
	return new(max(0, deadline.Sub(s.now).Milliseconds()))
}

// waits has the soonest first.
func (s snapshot) waits() []Wait {
	var all []Wait
	if controller, found := s.controller(); found {
		overdue := s.overdueBrokers(controller)
		for _, id := range slices.Sorted(maps.Keys(overdue)) {
			all = append(all, Wait{fmt.Sprint("broker-", id), sessionWait(controller, id), 12, s.until(overdue[id])})
		}
		all = append(all, s.isrWaits(overdue)...)
	} else if absent := slices.Sorted(maps.Keys(s.overdueBrokers(controller))); len(absent) > 0 && s.current {
		all = append(all, Wait{Key: "controller", Chapter: 15, Text: Textf(
			"Broker(s) %s keep their places as leaders and in ISRs until there is an active controller to fence them.",
			"%s 브로커는 펜싱할 액티브 컨트롤러가 생길 때까지 리더와 ISR 자리에 남습니다.", events.Text(absent))})
	}
	for _, g := range s.groups() {
		if g.coordinator.status(s.now) == Up {
			all = append(all, s.groupWaits(g)...)
		}
	}
	left := func(w Wait) int64 { return *cmp.Or(w.LeftMS, new(int64(math.MaxInt64))) }
	slices.SortStableFunc(all, func(a, b Wait) int { return cmp.Compare(left(a), left(b)) })
	return all[:min(len(all), mostWaits)]
}

// controller returns the active one. Of two, one has yet to notice that it was deposed.
func (s snapshot) controller() (active watched, found bool) {
	for _, n := range s.nodes {
		if n.state.Active && n.status(s.now) == Up && (!found || n.image.Version > active.image.Version) {
			active, found = n, true
		}
	}
	return active, found
}

// overdueBrokers has the end of each session that is running out, or the zero time if nobody knows it.
func (s snapshot) overdueBrokers(controller watched) map[int32]time.Time {
	overdue := map[int32]time.Time{}
	for _, n := range s.nodes {
		if !s.image.Alive(n.id) {
			continue
		}
		end := controller.state.SessionEnds[n.id]
		silence := controller.state.SessionTimeout - end.Sub(s.now)
		gone := n.status(s.now) == Down || n.status(s.now) == Silent
		if gone || !end.IsZero() && silence > 2*controller.state.HeartbeatInterval {
			overdue[n.id] = end
		}
	}
	return overdue
}

func sessionWait(controller watched, broker int32) Text {
	if !controller.state.Voter {
		return Textf("ZooKeeper waits to hear from broker %d. When its session ends it is fenced, and its partitions move.",
			"주키퍼가 %d번 브로커의 하트비트를 기다립니다. 세션이 만료되면 브로커가 펜싱되고 파티션의 리더가 옮겨집니다.", broker)
	}
	return Textf("The controller waits for a heartbeat from broker %d. When its session ends it is fenced, and its partitions move.",
		"컨트롤러가 %d번 브로커의 하트비트를 기다립니다. 세션이 만료되면 펜싱하고 파티션의 리더를 옮깁니다.", broker)
}

// isrWaits leaves out what a fencing will settle sooner.
func (s snapshot) isrWaits(overdue map[int32]time.Time) (all []Wait) {
	partitions, deadlines := map[int32][]string{}, map[int32]time.Time{}
	for _, n := range s.nodes {
		for _, laggard := range s.laggards(n) {
			id := laggard.Broker
			sooner := func(id int32) bool { return !overdue[id].IsZero() && overdue[id].Before(laggard.Deadline) }
			if sooner(id) || sooner(n.id) {
				continue
			}
			partitions[id] = append(partitions[id], events.Text(laggard.TopicPartition))
			if deadlines[id].IsZero() || laggard.Deadline.Before(deadlines[id]) {
				deadlines[id] = laggard.Deadline
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(partitions)) {
		slices.Sort(partitions[id])
		all = append(all, Wait{fmt.Sprint("isr-", id), Textf(
			"The high watermark of %s waits for broker %d. Unless it catches up, it leaves the ISR at the first check after replica.lag.time.max.ms.",
			"%s 파티션의 하이 워터마크가 %d번 브로커를 기다립니다. 따라잡지 못하면 replica.lag.time.max.ms가 지난 뒤 첫 점검에서 ISR에서 빠집니다.",
			some(partitions[id]), id), 12, s.until(deadlines[id])})
	}
	return all
}

func (s snapshot) groupWaits(g coordinated) (all []Wait) {
	name := events.Text(g.ID)
	var awaited []string
	for _, m := range g.Members {
		who := s.memberName(m)
		if m.Awaited {
			awaited = append(awaited, who)
		}
		if s.sessionRunsOut(g, m) {
			all = append(all, Wait{"member-" + m.ID, Textf(
				"Group %s waits for a heartbeat from %s. When its session ends it is removed, and its partitions go to the others.",
				"%s 그룹이 %s 멤버의 하트비트를 기다립니다. 세션이 만료되면 멤버를 제외하고 파티션을 다른 멤버에게 넘깁니다.", name, who), 7, s.until(m.SessionEnd)})
		}
		if text, waiting := handOverWait(g.Group, m, name, who); waiting {
			all = append(all, Wait{"hand-over-" + m.ID, text, 19, s.until(m.RevokeBy)})
		}
	}
	if text, waiting := rebalanceWait(g.Group, name, some(awaited)); waiting {
		all = append(all, Wait{"group-" + g.ID, text, 7, s.until(g.Deadline)})
	}
	return all
}

func (s snapshot) sessionRunsOut(g coordinated, m inspect.Member) bool {
	if m.SessionEnd.IsZero() {
		return false
	}
	return s.isDead(g, m) || s.now.Sub(m.LastHeard) > min(noticeableSilence, m.SessionEnd.Sub(m.LastHeard)/2)
}

// handOverWait is for a member of the consumer protocol that has more than its target.
func handOverWait(g inspect.Group, m inspect.Member, name, who string) (text Text, waiting bool) {
	surplus := slices.DeleteFunc(slices.Clone(m.Partitions), func(tp metadata.TopicPartition) bool { return slices.Contains(m.Target, tp) })
	switch {
	case len(m.Revoking) > 0:
		return Textf("Group %s waits for %s to give up %s. Nobody else gets them until it has, or is removed after max.poll.interval.ms.",
			"%s 그룹이 %s 멤버의 %s 파티션 반납을 기다립니다. 반납하거나 max.poll.interval.ms가 지나 제외될 때까지 다른 멤버는 받지 못합니다.",
			name, who, some(names(m.Revoking))), true
	case g.Protocol == groups.ConsumerType && len(surplus) > 0:
		return Textf("Group %s waits for the next heartbeat of %s, to tell it to give up %s.",
			"%s 그룹이 %[3]s 파티션을 반납하라고 통보하려고 %[2]s 멤버의 다음 하트비트를 기다립니다.", name, who, some(names(surplus))), true
	}
	return Text{}, false
}

func rebalanceWait(g inspect.Group, name string, awaited Text) (text Text, waiting bool) {
	switch {
	case g.InitialDelay:
		return Textf("Group %s waits for more members before its first assignment (group.initial.rebalance.delay.ms).",
			"%s 그룹이 첫 할당 전에 다른 멤버의 참여를 기다립니다(group.initial.rebalance.delay.ms).", name), true
	case awaited.English == "":
		return Text{}, false
	case g.State == "PreparingRebalance":
		return Textf("Group %s is rebalancing, and waits for %s to join again. A member hears of it at its next heartbeat, and has max.poll.interval.ms.",
			"%s 그룹이 리밸런싱 중이며 %s 멤버의 재참여를 기다립니다. 멤버는 다음 하트비트에서 통보받고, max.poll.interval.ms 안에 참여해야 합니다.", name, awaited), true
	}
	return Textf("Group %s waits for its leader, %s, to send the assignment.", "%s 그룹이 그룹 리더인 %s 멤버가 할당을 보내기를 기다립니다.", name, awaited), true
}

func names(partitions []metadata.TopicPartition) (all []string) {
	for _, tp := range partitions {
		all = append(all, events.Text(tp))
	}
	return all
}
