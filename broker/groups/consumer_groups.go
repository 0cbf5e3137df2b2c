package groups

import (
	"time"

	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/logs"
	"glassbroker/broker/offsets"
)

// consumerSide is a machine's groups of the consumer protocol.
type consumerSide struct {
	consumerGroups map[string]*consumer.Group
	saved          map[string]consumer.Saved // during the replay
}

func newConsumerSide() consumerSide {
	return consumerSide{consumerGroups: map[string]*consumer.Group{}, saved: map[string]consumer.Saved{}}
}

func (state *machine) host() consumer.Host {
	return consumer.Host{Config: state.config, Image: state.image, Out: state.out}
}

func (state *machine) addConsumerGroup(g *consumer.Group) {
	state.consumerGroups[g.ID] = g
	state.groupCount.Add(1)
}

func (state *machine) removeConsumerGroup(g *consumer.Group) {
	delete(state.consumerGroups, g.ID)
	state.groupCount.Add(-1)
}

// replayConsumerRecord keeps the last value of each key. Compaction may have removed any
// of the earlier ones, so they make sense only all together, at the end.
func (state *machine) replayConsumerRecord(entry logs.Entry) error {
	key, value, err := consumer.Decode(entry.Key, entry.Value)
	if err != nil {
		return err
	}
	if value == nil {
		delete(state.saved[key.Group], key)
		return nil
	}
	if state.saved[key.Group] == nil {
		state.saved[key.Group] = consumer.Saved{}
	}
	state.saved[key.Group][key] = value
	delete(state.loading, key.Group) // of the two kinds, the later record wins
	return nil
}

func (state *machine) restoreConsumerGroups(now time.Time) {
	for id, saved := range state.saved {
		if len(saved) > 0 {
			state.addConsumerGroup(consumer.Restore(state.host(), now, id, saved))
		}
	}
	state.saved = nil
}

// expireConsumerGroups leaves the end of a group to the classic rules. As in Kafka, the time
// of a commit counts from when it was made, and not from when the last member left.
func (state *machine) expireConsumerGroups(now time.Time) {
	for id, g := range state.consumerGroups {
		tombstones := state.offsets.Expired(now, id, offsets.Use{Subscribed: g.Subscribed})
		if g.Size() == 0 && len(tombstones) == len(state.offsets.Written(id)) {
			state.makeClassic(now, g)
		} else {
			state.offsets.Expire(id, tombstones)
		}
	}
}
