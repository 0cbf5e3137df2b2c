package logs

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTooManyProducersPushOutThoseThatWroteLongestAgo(t *testing.T) {
	known := producers{}
	for id := range int64(maxProducers) {
		known.add(ProducerBatch{TransactionFirstOffset: none, ProducerID: id, LastOffset: id})
	}
	known.add(ProducerBatch{TransactionFirstOffset: none, ProducerID: 0, LastOffset: maxProducers})
	assert.Equal(t, maxProducers, len(known))

	known.add(ProducerBatch{TransactionFirstOffset: none, ProducerID: maxProducers, LastOffset: maxProducers + 1})
	const tenth = maxProducers / 10
	assert.Equal(t, maxProducers+1-tenth, len(known))
	for id, kept := range map[int64]bool{0: true, 1: false, tenth: false, tenth + 1: true, maxProducers: true} {
		assert.Equal(t, kept, known[id] != nil, "producer %d", id)
	}
}
