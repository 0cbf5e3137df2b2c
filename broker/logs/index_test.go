package logs

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALookUpStartsAtTheLastEntryThatIsNotPastItsTarget(t *testing.T) {
	index := Index{keySize: 4}
	assert.Equal(t, -1, index.floor(5), "an empty index has no entry")
	for _, offset := range []int64{10, 20, 30} {
		index.add(offset, 100*offset)
	}
	for target, entry := range map[int64]int{9: -1, 10: 0, 19: 0, 20: 1, 29: 1, 30: 2, 99: 2} {
		assert.Equal(t, entry, index.floor(target), "looking for %d among 10, 20 and 30", target)
	}
}
