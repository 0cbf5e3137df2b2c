package inspect

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/logs"
	"glassbroker/broker/records"
)

func TestRecordsArePrintableAndCutBetweenCharacters(t *testing.T) {
	assert.Nil(t, printable(nil, shownBytes))
	assert.Equal(t, new(""), printable([]byte{}, shownBytes))
	assert.Equal(t, new(`"\x00\xff\n"`), printable([]byte("\x00\xff\n"), shownBytes))
	assert.Equal(t, new(strings.Repeat("값", shownBytes/3)+"…"), printable([]byte(strings.Repeat("값", 1000)), shownBytes))
}

func TestARecordSharesTheOutcomeOfItsProducersNextMarker(t *testing.T) {
	const plain = -1
	data := func(producer int64) records.Batch {
		batch := records.Batch(records.NewBatch([]records.Record{{Value: []byte("v")}}, time.Now()))
		if producer != plain {
			batch.JoinTransaction(records.Producer{ID: producer})
		}
		return batch
	}
	marker := func(producer int64, commit bool) records.Batch {
		return records.Marker{Producer: records.Producer{ID: producer, Epoch: 1}, Commit: commit}.Batch(time.Now())
	}
	var entries []logs.Entry
	for _, batch := range []records.Batch{data(1), data(2), data(plain), marker(1, false), data(1), marker(1, true), data(1)} {
		for record, err := range batch.Records() {
			require.NoError(t, err)
			record.Offset = int64(len(entries))
			entries = append(entries, logs.Entry{Record: record, Header: batch})
		}
	}
	value := new("v")
	assert.Equal(t, []Record{
		{0, nil, value, &Transaction{1, "aborted", false}, false},
		{1, nil, value, &Transaction{2, "open", false}, false},
		{2, nil, value, nil, false},
		{3, nil, nil, &Transaction{1, "aborted", true}, false},
		{4, nil, value, &Transaction{1, "committed", false}, false},
		{5, nil, nil, &Transaction{1, "committed", true}, false},
		{6, nil, value, &Transaction{1, "open", false}, false},
	}, describeRecords(entries))
}
