package controller

import (
	"cmp"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// NewDecision starts a decision on the given state.
func NewDecision(cfg *config.Broker, image *metadata.Image, sessions *Sessions) *Decision {
	return &Decision{Image: image, config: cfg, sessions: sessions, version: image.Version + 1}
}

// Discard makes the decision a rehearsal, for a request that only validates.
func (d *Decision) Discard() { d.Records, d.Events = nil, nil }

func partitionRecord(tp metadata.TopicPartition, state metadata.Partition) metadata.Record {
	return metadata.Record{Partition: &metadata.PartitionRecord{Topic: tp.Topic, Index: tp.Partition, State: state}}
}

// Bootstrap gives a new cluster its id and its one minimum ISR. It also brings the
// metadata of an earlier format up to date, and otherwise writes nothing.
func (d *Decision) Bootstrap() {
	if d.Image.ClusterID == "" {
		d.addRecords(metadata.Record{ClusterID: cmp.Or(d.config.ClusterID, metadata.NewUUID().String())})
		d.addFirstUsers()
	}
	d.storeMinISR()
	d.reviseAll(Clean)
}
