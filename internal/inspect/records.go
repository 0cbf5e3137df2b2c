package inspect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
)

const (
	shownRecords = 8
	shownBytes   = 160
)

// Record is a record in printable form, cut short if it is long.
type Record struct {
	Offset int64   `json:"offset"`
	Key    *string `json:"key"`
	Value  *string `json:"value"`
	// Transaction is nil for a record that is in none.
	Transaction *Transaction `json:"transaction,omitempty"`
	Cut         bool         `json:"cut,omitempty"`
}

// Transaction is the one that a record belongs to, or that a marker ends.
type Transaction struct {
	ProducerID int64  `json:"producerId"`
	Outcome    string `json:"outcome"` // open, committed or aborted
	Marker     bool   `json:"marker"`
}

func (s *Server) serveRecords(w http.ResponseWriter, r *http.Request) {
	shown, err := s.askedRecords(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(shown) // fails only when the asker has left
}

// askedRecords reads the log itself, so it sees what is above the high watermark too.
func (s *Server) askedRecords(r *http.Request) ([]Record, error) {
	node := s.node.Load()
	if node == nil || node.Broker() == nil {
		return nil, errors.New("it is not a running broker")
	}
	index, err := strconv.ParseInt(r.FormValue("partition"), 10, 32)
	if err != nil {
		return nil, err
	}
	partition, err := node.Broker().Replicas.Leader(metadata.TopicPartition{Topic: r.FormValue("topic"), Partition: int32(index)})
	if err != nil {
		return nil, err
	}
	if r.Form.Has("offset") {
		return wholeRecord(partition, r.FormValue("offset"))
	}
	var entries []logs.Entry
	for entry, err := range partition.Records(max(partition.LogStartOffset(), partition.LogEndOffset()-shownRecords)) {
		if err != nil {
			return nil, err
		}
		entry.Header = slices.Clone(entry.Header)
		if entries = append(entries, entry); len(entries) == shownRecords {
			break
		}
	}
	return describeRecords(entries), nil
}

func wholeRecord(partition *replication.Partition, asked string) ([]Record, error) {
	offset, err := strconv.ParseInt(asked, 10, 64)
	if err != nil {
		return nil, err
	}
	for entry, err := range partition.Records(offset) {
		if err != nil || entry.Offset != offset {
			break
		}
		return []Record{{Offset: offset, Key: printable(entry.Key, len(entry.Key)), Value: printable(entry.Value, len(entry.Value))}}, nil
	}
	return nil, fmt.Errorf("the log has no record at offset %d", offset)
}

// describeRecords is given the end of a log. A transaction ends at its producer's next
// marker, so if that is not among the entries that follow, it is still open.
func describeRecords(entries []logs.Entry) []Record {
	shown := make([]Record, len(entries))
	outcomes := map[int64]string{} // by producer id
	for i, entry := range slices.Backward(entries) {
		producer := entry.Header.ProducerID()
		marker, isMarker := entry.Header.MarkerIn(entry.Record)
		shown[i].Offset = entry.Offset
		switch {
		case !isMarker:
			shown[i].Key, shown[i].Value = printable(entry.Key, shownBytes), printable(entry.Value, shownBytes)
			shown[i].Cut = max(len(entry.Key), len(entry.Value)) > shownBytes
		case marker.Commit:
			outcomes[producer] = "committed"
		default:
			outcomes[producer] = "aborted"
		}
		if entry.Header.Is(records.Transactional) {
			shown[i].Transaction = &Transaction{ProducerID: producer, Outcome: cmp.Or(outcomes[producer], "open"), Marker: isMarker}
		}
	}
	return shown
}

func printable(field []byte, limit int) *string {
	switch {
	case field == nil:
		return nil
	case len(field) <= limit:
		return new(events.Text(string(field)))
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(field[end]) {
		end--
	}
	return new(events.Text(string(field[:end])) + "…")
}
