package groups

import (
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/offsets"
)

// Each method here finds a group through the runtime, as Join does, and calls the
// rule of the same name. Byte slices in requests are kept.

// asMember runs a rule for a request that only a member can send.
func (c *Coordinator) asMember(groupID string, rule func(g classicRules, now time.Time) error) error {
	if groupID == "" {
		return kerr.InvalidGroupID
	}
	return c.runtime.Run(groupID, func(state *machine, now time.Time) error { return state.asMember(now, groupID, rule) })
}

func (state *machine) asMember(now time.Time, groupID string, rule func(g classicRules, now time.Time) error) error {
	if g := state.consumerGroups[groupID]; g != nil {
		defer state.finishStep(now, g)
		return rule(mixedGroup{g}, now)
	}
	g := state.groups[groupID]
	if g == nil {
		return kerr.UnknownMemberID
	}
	return rule(g, now)
}

// Sync serves SyncGroup.
func (c *Coordinator) Sync(groupID string, request SyncRequest, respond func(SyncResult, error)) {
	err := c.asMember(groupID, func(g classicRules, now time.Time) error { return g.sync(now, request, respond) })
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
	err := c.asMember(groupID, func(g classicRules, now time.Time) error { return g.heartbeat(now, who, generation) })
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
	err := c.asMember(groupID, func(g classicRules, now time.Time) error {
		for i, leaver := range leavers {
			errs[i] = g.leave(now, leaver.Identity, leaver.Reason)
		}
		// Until the log has the empty group, a failover would bring the last
		// member back, and the next consumer would wait out its session.
		g.whenStored(func(err error) { respond(errs, err) })
		return nil
	})
	if errors.Is(err, kerr.UnknownMemberID) {
		respond(errs, nil)
	} else if err != nil {
		respond(errs, err)
	}
}

// Committer is who a commit says that it comes from.
type Committer struct {
	Identity
	// Generation is -1 from a client that is not a member. In the consumer protocol it is the member epoch.
	Generation int32
	// KnowsEpochs says that the client's version of the request has room for that protocol's errors.
	KnowsEpochs bool
}

// Commit serves OffsetCommit.
func (c *Coordinator) Commit(who Committer, request offsets.CommitRequest, respond func(offsets.PartitionErrors, error)) {
	err := c.runtime.Run(request.Group, func(state *machine, now time.Time) error {
		if state.isConsumerGroup(request.Group) {
			return state.commitToConsumerGroup(now, who, request, respond)
		}
		return state.commit(now, who.Identity, who.Generation, request, respond)
	})
	if err != nil {
		respond(nil, err)
	}
}

func (state *machine) groupToJoin(now time.Time, groupID, memberID string) (*group, error) {
	if g := state.groups[groupID]; g != nil {
		return g, nil
	}
	if memberID != "" {
		return nil, kerr.UnknownMemberID
	}
	if err := state.admitGroup(groupID); err != nil {
		return nil, err
	}
	g := state.create(now, groupID)
	g.storeGeneration(func(time.Time, error) {}) // if this fails, so will the assignment
	return g, nil
}

func (state *machine) groupToCommitTo(now time.Time, groupID string, generation int32) (*group, error) {
	switch g := state.groups[groupID]; {
	case len(groupID) > longestName:
		return nil, kerr.InvalidGroupID
	case g != nil:
		return g, nil
	case generation >= 0:
		return nil, kerr.GroupIDNotFound
	}
	if err := state.admitGroup(groupID); err != nil {
		return nil, err
	}
	return state.create(now, groupID), nil
}
