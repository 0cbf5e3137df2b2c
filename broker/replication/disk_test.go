package replication

import (
	"slices"

	"glassbroker/broker/metadata"
)

// disk is a broker's data folder, and this file is what can happen to one.
type disk struct {
	id  metadata.UUID
	log *memoryLog
	// cleanEpoch is the broker epoch that a clean shutdown left behind, or -1.
	cleanEpoch int64
	// recoveryPoint is the flushed offset as last checkpointed, which may be long ago.
	recoveryPoint int64
	// putBackIn is the broker epoch in which this backup replaced a disk that lacked records.
	putBackIn int64
}

func blankDisk() *disk { return &disk{id: metadata.NewUUID(), log: &memoryLog{}, cleanEpoch: -1} }

func (d *disk) clone() *disk {
	copied, log := *d, *d.log
	log.records = slices.Clone(log.records)
	log.epochs = slices.Clone(log.epochs)
	log.keptAside = slices.Clone(log.keptAside)
	copied.log = &log
	return &copied
}

// losePower keeps what was flushed, and so many records more.
func (d *disk) losePower(lucky int64) {
	if lucky == 0 {
		d.log.epochs = slices.Clone(d.log.durableEpochs)
	}
	d.endAt(min(d.log.durable+lucky, d.log.LogEndOffset()))
}

// loseFolder removes the partition, and leaves the rest of the data folder.
func (d *disk) loseFolder() {
	d.log = &memoryLog{}
	d.cleanEpoch = -1
	d.recoveryPoint = 0
}

// loseTail removes the segments from an offset on.
func (d *disk) loseTail(from int64) {
	d.cleanEpoch = -1
	d.endAt(from)
}

// loseSegment leaves a hole of one record.
func (d *disk) loseSegment(offset int64) {
	d.cleanEpoch = -1
	d.log.records[offset] = missing
	d.log.lastISR = nil
}

// endAt shortens the log, and draws the conclusions that logs.Log.recover would.
func (d *disk) endAt(end int64) {
	l := d.log
	end = max(end, l.start) // the start is checkpointed before it is promised
	l.records = l.records[:end]
	l.mark = min(l.mark, end)
	l.dropEpochsFrom(end + 1)
	if end < max(l.lastISREnd, d.recoveryPoint) {
		l.lastISR = nil
	}
	l.flush()
}
