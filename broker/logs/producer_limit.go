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
