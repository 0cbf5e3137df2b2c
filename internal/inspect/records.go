package inspect

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"unicode/utf8"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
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
}

func (s *Server) serveRecords(w http.ResponseWriter, r *http.Request) {
	index, err := strconv.ParseInt(r.FormValue("partition"), 10, 32)
	var records []Record
	if err == nil {
		records, err = s.lastRecords(metadata.TopicPartition{Topic: r.FormValue("topic"), Partition: int32(index)})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(records) // fails only when the asker has left
}

// lastRecords reads the log itself, so it sees what is above the high watermark too.
func (s *Server) lastRecords(tp metadata.TopicPartition) ([]Record, error) {
	node := s.node.Load()
	if node == nil || node.Broker() == nil {
		return nil, errors.New("it is not a running broker")
	}
	partition, err := node.Broker().Replicas.Leader(tp)
	if err != nil {
		return nil, err
	}
	records := []Record{}
	for record, err := range partition.Records(max(partition.LogStartOffset(), partition.LogEndOffset()-shownRecords)) {
		if err != nil {
			return nil, err
		}
		if records = append(records, Record{record.Offset, printable(record.Key), printable(record.Value)}); len(records) == shownRecords {
			break
		}
	}
	return records, nil
}

func printable(field []byte) *string {
	switch {
	case field == nil:
		return nil
	case len(field) <= shownBytes:
		return new(events.Text(string(field)))
	}
	end := shownBytes
	for end > shownBytes-utf8.UTFMax && !utf8.RuneStart(field[end]) {
		end--
	}
	return new(events.Text(string(field[:end])) + "…")
}
