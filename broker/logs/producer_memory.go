package logs

import (
	"cmp"
	"maps"
	"slices"

	"glassbroker/broker/records"
)

// maxProducers bounds what one partition remembers. An application that makes a
// new producer for each record would otherwise fill the memory within a day.
const maxProducers = 100_000

// forgetLongestIdle drops the tenth of the producers that wrote longest ago, as
// producer.id.expiration.ms would in time. It goes by offset and not by the clock,
// so every replica forgets the same ones.
func (p producers) forgetLongestIdle() {
	lastOffset := func(id int64) int64 { return p[id][len(p[id])-1].LastOffset }
	ids := slices.SortedFunc(maps.Keys(p), func(a, b int64) int { return cmp.Compare(lastOffset(a), lastOffset(b)) })
	for _, id := range ids[:maxProducers/10] {
		p.forget(id)
	}
}

// forget spares a producer whose transaction is open, since only its marker may end that.
func (p producers) forget(id int64) {
	last, _ := p.last(id)
	if last.TransactionFirstOffset == none {
		delete(p, id)
	}
}

func (p producers) last(id int64) (ProducerBatch, bool) {
	if recent := p[id]; len(recent) > 0 {
		return recent[len(recent)-1], true
	}
	return ProducerBatch{}, false
}

// forgetIdle bounds the memory: every start of a producer takes a new id.
func (p producers) forgetIdle(since int64) {
	for id := range p {
		if last, _ := p.last(id); last.Timestamp <= since {
			p.forget(id)
		}
	}
}

// add keeps the last few batches of a producer's latest epoch.
func (p producers) add(batch ProducerBatch) {
	recent := p[batch.ProducerID]
	if len(recent) > 0 && (recent[0].Epoch != batch.Epoch || recent[0].LastOffset == none) { // none: only a marker so far
		recent = recent[:0]
	}
	if len(recent) == rememberedBatches {
		recent = append(recent[:0], recent[1:]...)
	}
	p[batch.ProducerID] = append(recent, batch)
	if len(p) > maxProducers {
		p.forgetLongestIdle()
	}
}

// A producer's last entry also says where its open transaction began, and which
// coordinator wrote its last marker.

func (p producers) rememberInTransaction(batch records.Batch, firstOffset int64) {
	entry := rememberedBatch(batch)
	entry.TransactionFirstOffset = firstOffset
	last, known := p.last(entry.ProducerID)
	if known {
		entry.CoordinatorEpoch = last.CoordinatorEpoch
	}
	p.add(entry)
}

func (p producers) rememberMarker(marker records.Marker, timestamp int64) {
	id := marker.Producer.ID
	entry, known := p.last(id)
	if known && entry.Epoch == marker.Producer.Epoch {
		p[id] = p[id][:len(p[id])-1]
	} else {
		// An entry for no batch: the new epoch's first sequence number is 0.
		entry = ProducerBatch{ProducerID: id, Epoch: marker.Producer.Epoch, LastSequence: none, LastOffset: none}
	}
	entry.Timestamp = timestamp
	entry.CoordinatorEpoch = marker.CoordinatorEpoch
	entry.TransactionFirstOffset = none
	p.add(entry)
}

// forgetIdleProducers is producer.id.expiration.ms.
func (l *Log) forgetIdleProducers(since int64) {
	l.producers.forgetIdle(since)
	maps.DeleteFunc(l.transactions.lastMarker, func(id int64, _ Guard) bool { return l.producers[id] == nil })
}
