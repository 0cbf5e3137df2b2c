package offsets

import (
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

func TestARecordThatIsCutShortIsAnError(t *testing.T) {
	whole := Record{
		Kind: CommitKind, Group: "g", Partition: metadata.TopicPartition{Topic: "t", Partition: 3},
		Commit: &Commit{Version: 4, Offset: 7, LeaderEpoch: 2, Metadata: "note", CommitTimestamp: 1, TopicID: metadata.NewUUID()},
	}
	key, value := whole.Encode()
	decoded, err := Decode(key, value)
	require.NoError(t, err)
	require.Equal(t, whole, decoded)

	for length := range key {
		_, err := Decode(key[:length], value)
		require.Error(t, err, "a key of %d bytes", length)
	}
	for length := range value {
		_, err := Decode(key, value[:length])
		require.Error(t, err, "a value of %d bytes", length)
	}
}

func TestRecordsOfNewerProtocolsArePassedOver(t *testing.T) {
	record, err := Decode([]byte{0, 3, 0, 1, 'g'}, []byte{0, 0, 0})
	require.NoError(t, err)
	require.Equal(t, Record{Kind: 3}, record)

	var table Table
	table.Appended([]Record{record}, 1)
	table.Advance(1)
	require.Empty(t, table.visible)
}
