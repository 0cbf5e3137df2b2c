package coordinator

import (
	"time"

	"glassbroker/broker/logs"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
)

// Part makes a write part of a producer's transaction. The zero value is an ordinary write.
type Part struct {
	Producer records.Producer
	// Origin says that the transaction's coordinator knows of this partition.
	Origin *logs.Origin
	// Marker is written in place of any records.
	Marker *records.Marker
}

// prepare returns what a write appends, or nil if there is nothing.
func (s *shard[M]) prepare(now time.Time, write Write) (*replication.ProducePartition, error) {
	if write.Marker != nil {
		return replication.Marker(write.Marker.Batch(now), write.Origin.NewEpoch), nil
	}
	batch, err := s.encode(now, write.Records)
	if batch == nil {
		return nil, err
	}
	p := &replication.ProducePartition{Records: batch}
	if write.Origin != nil {
		p.OnBehalfOf = &write.Producer
		p.Origin = write.Origin
	}
	return p, nil
}
