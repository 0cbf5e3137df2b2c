package logs

import (
	"cmp"
	"maps"
	"slices"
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
			delete(p, id)
		}
	}
}

// add keeps the last few batches of a producer's latest epoch.
func (p producers) add(batch ProducerBatch) {
	recent := p[batch.ProducerID]
	if len(recent) > 0 && recent[0].Epoch != batch.Epoch {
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
