package coordinator

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAGroupLivesWhereJavaHashesIt(t *testing.T) {
	for group, partition := range map[string]int32{
		"my-group": 12, "test": 48, "그룹": 19, "": 0,
		"polygenelubricants": 0,  // its hash is the lowest int
		"😀":                  49, // two UTF-16 units: 31 * 0xD83D + 0xDE00 = 1772899
	} {
		require.Equal(t, partition, PartitionFor(group, 50), group)
	}
}
