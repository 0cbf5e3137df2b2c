package groups

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// common is what all the machines of a coordinator share.
type common struct {
	config     *config.Broker
	image      func() *metadata.Image
	advice     events.Once
	groupCount atomic.Int64
	// newConsumerID names a classic member in a group of the consumer protocol, where ids are bare UUIDs.
	newConsumerID func(JoinRequest) string
}

// NewCoordinator returns a coordinator that has no groups until Apply gives it some.
func NewCoordinator(cfg *config.Broker, replicas *replication.Manager, scheduler *threads.Scheduler) *Coordinator {
	shared := &common{config: cfg, newConsumerID: func(JoinRequest) string { return metadata.NewUUID().String() }}
	runtime := &coordinator.Runtime[*machine]{
		Topic: metadata.OffsetsTopic, NewMachine: shared.newMachine,
		Options: coordinator.Options{
			Config: cfg, Replicas: replicas, Scheduler: scheduler, WriteTimeout: cfg.OffsetsCommitTimeout, Unreadable: shared.explainUnreadable,
		},
	}
	shared.image = runtime.Image
	scheduler.Every("expire-group-metadata", cfg.OffsetsRetentionCheckInterval, cfg.OffsetsRetentionCheckInterval, func() {
		_ = runtime.RunOnAll((*machine).expire) // a machine that is not loaded has nothing to expire
	})
	sayWhichProtocols()
	return &Coordinator{runtime: runtime, common: shared}
}

// Apply follows the leadership of __consumer_offsets, and the deletion of topics.
//
// In Kafka: GroupCoordinatorService.onElection and onResignation.
func (c *Coordinator) Apply(image *metadata.Image) {
	previous := c.runtime.Image()
	c.runtime.Apply(image)
	if hasLostTopics(previous, image) {
		_ = c.runtime.RunOnAll((*machine).forgetDeletedTopics) // a machine that is loading does this when it has finished
	}
}

func hasLostTopics(before, after *metadata.Image) bool {
	for _, topic := range before.Topics {
		if after.TopicByID(topic.ID) == nil {
			return true
		}
	}
	return false
}

// Close sends every waiting member off to find the next coordinator.
func (c *Coordinator) Close() { c.runtime.Close() }

func (c *common) explainUnreadable(led coordinator.Leadership, err error) {
	c.advice.Log(fmt.Sprint(led), events.Groups.Error("groups-not-loaded",
		"the groups in __consumer_offsets-{partition} have no coordinator until it can be read: {error}",
		"partition", led.Partition, "error", err))
}

func (c *common) newMachine(led coordinator.Leadership, out *coordinator.Outbox) *machine {
	return &machine{
		common: c, Leadership: led, out: out, offsets: &offsets.Partition{Config: c.config, Out: out},
		groups: map[string]*group{}, loading: map[string]*offsets.Membership{}, consumerSide: newConsumerSide(),
	}
}

func (state *machine) create(now time.Time, id string) *group {
	g := &group{id: id, config: state.config, out: state.out, state: Empty, since: now, pendingMembers: map[string]time.Time{}}
	state.groups[id] = g
	state.groupCount.Add(1)
	return g
}

// drop ends a group on this broker, and leaves no request waiting.
func (state *machine) drop(now time.Time, g *group) {
	for _, m := range g.members {
		g.failWaiting(m, kerr.NotCoordinator)
	}
	g.members, g.pendingMembers, g.rebalance = nil, nil, rebalance{}
	g.transitionTo(Dead, now)
	delete(state.groups, g.id)
	state.groupCount.Add(-1)
}

// The rest is coordinator.Machine.

func (state *machine) Replay(entry logs.Entry) error {
	record, err := offsets.DecodeEntry(entry)
	if err != nil {
		return err
	}
	if consumer.Writes(record.Kind) {
		return state.replayConsumerRecord(entry)
	}
	state.offsets.Replay(record)
	if record.Membership != nil {
		state.loading[record.Group] = record.Membership
		delete(state.saved, record.Group) // of the two kinds, the later record wins
	} else if record.Kind == offsets.MembershipKind {
		delete(state.loading, record.Group)
	}
	return nil
}

func (state *machine) Loaded(now time.Time, took time.Duration) {
	for id, membership := range state.loading {
		state.create(now, id).restore(now, membership)
	}
	state.loading = nil
	state.restoreConsumerGroups(now)
	for _, id := range state.offsets.Groups() {
		if state.groups[id] == nil && !state.isConsumerGroup(id) {
			state.create(now, id) // it has only ever committed
		}
	}
	state.forgetDeletedTopics(now)
	if len(state.Keys()) > 0 {
		events.Groups.Info("groups-loaded",
			"this broker leads __consumer_offsets-{partition} in epoch {epoch}, so it coordinates the {groups} group(s) found there in {took}",
			"partition", state.Partition, "epoch", state.LeaderEpoch, "groups", len(state.Keys()), "took", took).Log()
	}
}

func (state *machine) Advance(highWatermark int64) { state.offsets.Advance(highWatermark) }

func (state *machine) Keys() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(state.groups)), maps.Keys(state.consumerGroups))
}

func (state *machine) NextTick(id string) time.Time {
	if g := state.groups[id]; g != nil {
		return g.nextTick()
	}
	if g := state.consumerGroups[id]; g != nil {
		return g.NextTick()
	}
	return never
}

func (state *machine) Tick(now time.Time, id string) {
	if g := state.groups[id]; g != nil {
		g.tick(now)
	}
	if g := state.consumerGroups[id]; g != nil {
		g.Tick(now)
		state.finishStep(now, g)
	}
}

func (state *machine) Unload(now time.Time) {
	if len(state.Keys()) > 0 {
		events.Groups.Info("groups-unloaded",
			"this broker lets go of {groups} group(s): its epoch {epoch} as leader of __consumer_offsets-{partition} is over",
			"groups", len(state.Keys()), "epoch", state.LeaderEpoch, "partition", state.Partition).Log()
	}
	for _, g := range state.groups {
		state.drop(now, g)
	}
	for _, g := range state.consumerGroups {
		g.Unload()
		state.removeConsumerGroup(g)
	}
}
