package controller

import (
	"cmp"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Decision is one turn of the controller. A rule reads the image and writes
// records; the records are then committed together, or not at all.
//
// A rule that returns an error has written nothing, unless it says otherwise.
type Decision struct {
	// Image already shows the records written so far, so that the second half
	// of a decision can build on the first.
	Image *metadata.Image
	// Records and Events take effect only once the store has the records.
	Records []metadata.Record
	Events  []events.Event

	config        *config.Broker
	sessions      *Sessions
	version       int64 // of the image that this decision will produce
	newPartitions int
	replicas      map[int32]int // on each broker; counted when first needed
}

// NewDecision starts a decision on the given state.
func NewDecision(cfg *config.Broker, image *metadata.Image, sessions *Sessions) *Decision {
	return &Decision{Image: image, config: cfg, sessions: sessions, version: image.Version + 1}
}

// Discard makes the decision a rehearsal, for a request that only validates.
func (d *Decision) Discard() { d.Records, d.Events = nil, nil }

func (d *Decision) write(records ...metadata.Record) {
	if len(records) > 0 {
		d.Records = append(d.Records, records...)
		d.Image = d.Image.Apply(records)
	}
}

func (d *Decision) say(event events.Event) { d.Events = append(d.Events, event) }

func partitionRecord(tp metadata.TopicPartition, state metadata.Partition) metadata.Record {
	return metadata.Record{Partition: &metadata.PartitionRecord{Topic: tp.Topic, Index: tp.Partition, State: state}}
}

// Found gives a new cluster its id and its one minimum ISR. It also brings the
// metadata of an earlier format up to date, and otherwise writes nothing.
func (d *Decision) Found() {
	if d.Image.ClusterID == "" {
		d.write(metadata.Record{ClusterID: cmp.Or(d.config.ClusterID, metadata.NewUUID().String())})
	}
	d.storeMinISR()
	d.reviseAll(Clean)
}
