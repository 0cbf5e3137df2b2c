package groups

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// In this file, a respond function is called exactly once: before the method
// returns, or later from any goroutine. Byte slices in requests are kept.

// Join serves JoinGroup.
func (c *Coordinator) Join(groupID string, request JoinRequest, respond func(JoinResult, error)) {
	request.freshID = newMemberID(request)
	err := c.checkJoin(groupID, request)
	if err == nil {
		err = c.in(groupID, func(s *shard, now time.Time) error {
			g := s.group(groupID)
			if g == nil && request.ID != "" {
				return kerr.UnknownMemberID
			} else if g == nil {
				if err := c.admitGroup(groupID); err != nil {
					return err
				}
				g = s.create(now, groupID)
				g.save(func(time.Time, error) {}) // if this fails, so will the assignment
			}
			return g.join(now, request, respond)
		})
	}
	if err != nil {
		respond(JoinResult{MemberID: request.ID}, err)
	}
}

// A record gives a string two bytes of length, while newer requests allow more.
const longestName = math.MaxInt16

func (c *Coordinator) checkJoin(groupID string, request JoinRequest) error {
	shortest, longest := c.config.GroupMinSessionTimeout, c.config.GroupMaxSessionTimeout
	switch {
	case groupID == "" || len(groupID) > longestName:
		return kerr.InvalidGroupID
	case request.SessionTimeout < shortest || request.SessionTimeout > longest:
		c.advice.Log(groupID, events.Groups.Warn("session-timeout-refused",
			"{client} cannot join group {group}: its session.timeout.ms is {timeout}, and must be from {shortest} (group.min.session.timeout.ms) to {longest} (group.max.session.timeout.ms)",
			"client", request.ClientID, "group", groupID, "timeout", request.SessionTimeout, "shortest", shortest, "longest", longest))
		return kerr.InvalidSessionTimeout
	case max(len(request.freshID), len(request.ProtocolType)) > longestName,
		slices.ContainsFunc(request.Protocols, func(p Protocol) bool { return len(p.Name) > longestName }):
		return kerr.InvalidRequest
	}
	return nil
}

// newMemberID is a name that people recognise, and a UUID. Assignors sort by it.
func newMemberID(request JoinRequest) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	name := cmp.Or(request.InstanceID, &request.ClientID)
	return fmt.Sprintf("%s-%x-%x-%x-%x-%x", *name, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// asMember runs a step for a request that only a member can send.
func (c *Coordinator) asMember(groupID string, step func(g *group, now time.Time) error) error {
	if groupID == "" {
		return kerr.InvalidGroupID
	}
	return c.with(groupID, kerr.UnknownMemberID, step)
}

// Sync serves SyncGroup.
func (c *Coordinator) Sync(groupID string, request SyncRequest, respond func(SyncResult, error)) {
	err := c.asMember(groupID, func(g *group, now time.Time) error { return g.sync(now, request, respond) })
	if errors.Is(err, kerr.CoordinatorLoadInProgress) {
		// The rebalance that this belongs to ended with the last coordinator.
		err = kerr.RebalanceInProgress
	}
	if err != nil {
		respond(SyncResult{}, err)
	}
}

// Heartbeat serves Heartbeat.
func (c *Coordinator) Heartbeat(groupID string, who Identity, generation int32) error {
	err := c.asMember(groupID, func(g *group, now time.Time) error { return g.heartbeat(now, who, generation) })
	if errors.Is(err, kerr.CoordinatorLoadInProgress) {
		// The member is most likely in the log, and no session runs until it is read.
		return nil
	}
	return err
}

// Leaver is one member of a LeaveGroup request.
type Leaver struct {
	Identity
	Reason string
}

// Leave serves LeaveGroup. It has an error or nil for each leaver, or one for all.
func (c *Coordinator) Leave(groupID string, leavers []Leaver, respond func([]error, error)) {
	errs := slices.Repeat([]error{kerr.UnknownMemberID}, len(leavers))
	err := c.asMember(groupID, func(g *group, now time.Time) error {
		for i, leaver := range leavers {
			errs[i] = g.leave(now, leaver.Identity, leaver.Reason)
		}
		// Until the log has the empty group, a failover would bring the last
		// member back, and the next consumer would wait out its session.
		g.replyWhenStored(func(err error) { respond(errs, err) })
		return nil
	})
	if errors.Is(err, kerr.UnknownMemberID) {
		respond(errs, nil)
	} else if err != nil {
		respond(errs, err)
	}
}

// Commit serves OffsetCommit. An unknown group with a generation is GROUP_ID_NOT_FOUND.
func (c *Coordinator) Commit(groupID string, request CommitRequest, respond func(Outcome, error)) {
	err := c.in(groupID, func(s *shard, now time.Time) error {
		g := s.group(groupID)
		switch {
		case len(groupID) > longestName:
			return kerr.InvalidGroupID
		case g == nil && request.Generation >= 0:
			return kerr.GroupIDNotFound
		case g == nil:
			if err := c.admitGroup(groupID); err != nil {
				return err
			}
			g = s.create(now, groupID)
		}
		return g.commit(now, c.latestImage(), request, respond)
	})
	if err != nil {
		respond(nil, err)
	}
}

// Committed serves OffsetFetch. Asked is what the client wants to know about.
func (c *Coordinator) Committed(groupID string, asked []metadata.TopicPartition) (commits offsets.Commits, err error) {
	err = c.in(groupID, func(s *shard, _ time.Time) error {
		if commits, err = s.ledger.Read(groupID); err != nil {
			return err
		}
		// The tombstones for a deleted topic may still be on their way.
		image := c.latestImage()
		maps.DeleteFunc(commits, func(p metadata.TopicPartition, commit *offsets.Commit) bool { return isOrphan(image, p, commit) })

		i := slices.IndexFunc(asked, func(p metadata.TopicPartition) bool { return commits[p] != nil })
		if g := s.group(groupID); i >= 0 && g != nil && g.state == Stable {
			c.advice.Log(fmt.Sprint(groupID, " ", g.generation), events.Groups.Info("group-resumes",
				"group {group} resumes {partition} at its commit, offset {offset}: auto.offset.reset and --from-beginning apply only where there is none, and kafka-consumer-groups.sh --reset-offsets rewinds",
				"group", groupID, "partition", asked[i], "offset", commits[asked[i]].Offset))
		}
		return nil
	})
	return commits, err
}

// DeleteOffsets serves OffsetDelete.
func (c *Coordinator) DeleteOffsets(groupID string, partitions []metadata.TopicPartition, respond func(Outcome, error)) {
	var err error = kerr.InvalidGroupID
	if groupID != "" {
		err = c.with(groupID, kerr.GroupIDNotFound, func(g *group, _ time.Time) error {
			return g.deleteOffsets(c.latestImage(), partitions, respond)
		})
	}
	if err != nil {
		respond(nil, err)
	}
}

// Delete serves DeleteGroups.
func (c *Coordinator) Delete(groupID string, respond func(error)) {
	if err := c.with(groupID, kerr.GroupIDNotFound, func(g *group, _ time.Time) error { return g.delete(respond) }); err != nil {
		respond(err)
	}
}

// Describe serves DescribeGroups.
func (c *Coordinator) Describe(groupID string) (description Description, err error) {
	err = c.with(groupID, kerr.GroupIDNotFound, func(g *group, _ time.Time) error {
		description = g.describe()
		return nil
	})
	return description, err
}

// List serves ListGroups. It has this broker's groups only, so a tool asks every broker.
func (c *Coordinator) List() ([]Description, error) {
	var groups []Description
	for _, s := range c.allShards() {
		err := s.each(func(g *group, _ time.Time) { groups = append(groups, g.describe()) })
		if err != nil && !errors.Is(err, kerr.NotCoordinator) {
			return nil, err
		}
	}
	slices.SortFunc(groups, func(a, b Description) int { return cmp.Compare(a.ID, b.ID) })
	return groups, nil
}
