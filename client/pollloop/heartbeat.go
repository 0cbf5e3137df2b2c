package pollloop

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// heartbeatLoop runs beside the application, so slow work does not look like
// death (KIP-62). But an application that hangs would then keep its partitions
// for ever. So this loop also watches the time since the last Poll, and gives
// the membership up on the application's behalf.
func (c *Consumer) heartbeatLoop() {
	lastHeartbeat := time.Now()
	for pause(c.background) {
		me := c.member.current()
		switch {
		case me.generation == noGeneration || me.joining:
			lastHeartbeat = time.Now()
		case !me.workingSince.IsZero() && time.Since(me.workingSince) > c.settings.MaxPollInterval:
			cli.Log(c.log, "WARN", "%s The application has not polled for %d ms, which is over max.poll.interval.ms. "+
				"Raise that, or lower max.poll.records.", pollTimeout, time.Since(me.workingSince).Milliseconds())
			c.leave(c.background, pollTimeout)
		case time.Since(lastHeartbeat) >= c.settings.HeartbeatInterval:
			lastHeartbeat = time.Now()
			c.heartbeat(me)
		}
	}
}

const pollTimeout = "consumer poll timeout has expired."

// heartbeat says "alive". The answer is the only way in which an idle member
// learns of a rebalance, because a broker never speaks first.
func (c *Consumer) heartbeat(me standing) {
	request := kmsg.HeartbeatRequest{
		Group: c.settings.GroupID, MemberID: me.id, Generation: me.generation, InstanceID: c.settings.InstanceID,
	}
	if response, err := request.RequestWith(c.background, c.coordinator); err == nil {
		c.member.heard(me, kerr.ErrorForCode(response.ErrorCode))
	}
}

// leave ends the membership. A static member goes in silence, so that its
// partitions wait for its return until the session times out.
func (c *Consumer) leave(ctx context.Context, reason string) {
	id := c.member.resign(reason)
	if id == "" || c.settings.InstanceID != nil {
		return
	}
	request := kmsg.LeaveGroupRequest{
		Group: c.settings.GroupID, MemberID: id,
		Members: []kmsg.LeaveGroupRequestMember{{MemberID: id, Reason: &reason}},
	}
	// If this is lost, the session timeout has the same effect, later.
	_, _ = request.RequestWith(ctx, c.coordinator)
}
