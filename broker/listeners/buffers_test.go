package listeners

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGrowingToAFramesSizeCopiesLittleOfIt(t *testing.T) {
	for _, size := range []int{1, smallRequest, smallRequest + 1, 262_145, 1_000_000, 6_000_001, 9 << 20} {
		listener := &Listener{cfg: testSettings(), requestBytes: new(atomic.Int64)}
		listener.cfg.QueuedMaxRequestBytes = -1
		var buffer []byte
		copied := 0
		for len(buffer) < size {
			larger, err := listener.growBuffer(buffer, size)
			require.NoError(t, err)
			require.Greater(t, len(larger), len(buffer))
			require.LessOrEqual(t, len(larger), max(smallRequest, growth*len(buffer)))
			copied, buffer = copied+len(buffer), larger
		}
		require.Len(t, buffer, size)
		require.LessOrEqual(t, copied, size/7+growth)
	}
}
