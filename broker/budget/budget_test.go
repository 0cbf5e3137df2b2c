package budget

import (
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/wire"
)

func TestGrowingToAFramesSizeCopiesLittleOfIt(t *testing.T) {
	for _, size := range []int{1, FreeBytes, FreeBytes + 1, 262_145, 1_000_000, 6_000_001, 9 << 20} {
		budget := NewPool(-1).Open()
		var buffer []byte
		copied := 0
		for len(buffer) < size {
			larger, err := budget.Grow(size)
			require.NoError(t, err)
			require.Greater(t, len(larger), len(buffer))
			require.LessOrEqual(t, len(larger), max(FreeBytes, Growth*len(buffer)))
			copied, buffer = copied+len(buffer), larger
		}
		require.Len(t, buffer, size)
		require.LessOrEqual(t, copied, size/7+Growth)
	}
}

func TestAResponseTakesThePlaceOfItsRequest(t *testing.T) {
	pool := NewPool(FreeBytes)
	budget := pool.Open()
	for range 2 {
		_, err := budget.Grow(2 * FreeBytes)
		require.NoError(t, err)
	}
	require.EqualValues(t, FreeBytes, pool.Used())

	response := func(bytes int) *wire.Frame { return &wire.Frame{Pieces: []wire.Piece{{Bytes: make([]byte, bytes)}}} }
	require.NoError(t, budget.Exchange(response(FreeBytes), false))
	require.EqualValues(t, pieceBytes, pool.Used())
	require.ErrorContains(t, pool.Open().Exchange(response(2*FreeBytes), false), "queued.max.request.bytes")

	budget.Release()
	require.Zero(t, pool.Used())
}
