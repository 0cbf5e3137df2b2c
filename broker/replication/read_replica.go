package replication

import (
	"slices"

	"glassbroker/broker/events"
)

// Traffic between racks, or between a cloud's zones, is slower and often paid for. So a
// leader may send a consumer to a follower on the consumer's own rack (KIP-392):
//
//	consumer, client.rack=b ── Fetch ──▶ broker 1, rack a, the leader
//	                        ◀─ no records; preferred read replica 2
//	                        ── Fetch ──▶ broker 2, rack b
//
// A follower serves what lies below its own high watermark. It hears of that from the leader
// one fetch late, so its consumers may get a record replica.fetch.wait.max.ms later.

// selectReadReplicas takes out of a fetch the partitions that a follower should serve.
// The fetch is then responded to at once.
//
// In Kafka: ReplicaManager.findPreferredReadReplica.
func (m *Manager) selectReadReplicas(fetch *Fetch) {
	if m.config.ReplicaSelector == "" || fetch.Rack == "" || fetch.FromFollower() {
		return
	}
	for _, entry := range fetch.Partitions {
		if entry.partition == nil || !entry.partition.redirect(fetch, entry) {
			continue
		}
		entry.partition = nil
		m.advice.Log(entry.String()+" "+fetch.Rack, events.StateChange.Info("read-replica-selected",
			"consumers with client.rack={rack} are sent to broker {follower} for {partition}: it is on that rack and in the ISR, "+
				"and the leader is not on that rack. Later ones are not logged",
			"rack", fetch.Rack, "follower", *entry.Result.PreferredReadReplica, "partition", entry.TopicPartition))
	}
}

// redirect fills in the result of a partition that is to be read elsewhere.
func (p *Partition) redirect(fetch *Fetch, entry *FetchPartition) (redirected bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	if r.checkLeader(entry.CurrentLeaderEpoch) != nil {
		return false // only the leader knows how far each follower is
	}
	selected := r.selectReplica(fetch.Rack, entry.FetchOffset)
	if selected == r.brokerID {
		return false
	}
	entry.Result.PreferredReadReplica = &selected
	entry.Result.HighWatermark = r.log.HighWatermark()
	entry.Result.LastStableOffset = r.log.LastStableOffset()
	entry.Result.LogStartOffset = r.log.LogStartOffset()
	return true
}

// selectReplica picks the replica that a consumer on a rack should read an offset from.
// A follower outside the ISR will not do: it may be falling behind for good, and its
// consumers with it. If several will, the one with the most records wins.
//
// In Kafka: RackAwareReplicaSelector.select.
func (r *replica) selectReplica(rack string, offset int64) int32 {
	selected := r.brokerID
	if r.image.Brokers[r.brokerID].Rack == rack {
		return selected
	}
	longest := int64(-1)
	for _, id := range r.state.Replicas {
		if r.image.Brokers[id].Rack != rack || !slices.Contains(r.state.ISR, id) {
			continue
		}
		follower := r.leading.followerState(id)
		hasOffset := follower.logStartOffset <= offset && offset <= follower.logEndOffset
		if hasOffset && follower.logEndOffset > longest {
			selected = id
			longest = follower.logEndOffset
		}
	}
	return selected
}
