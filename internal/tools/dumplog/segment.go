package dumplog

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"glassbroker/broker/records"
	"glassbroker/internal/offsetsjson"
)

var codecNames = [8]string{"none", "gzip", "snappy", "lz4", "zstd", "unknown", "unknown", "unknown"}

func (d *dump) segment(path string, base int64) error {
	d.printf("Log starting offset: %d\n", base)
	file, size, err := openSegment(path)
	if err != nil {
		return err
	}
	defer file.Close()

	var gaps []string
	previous := int64(-1)
	for batch, err := range records.Batches(file, 0, min(size, d.maxBytes)) {
		if damage, ok := errors.AsType[*records.Damage](err); ok && errors.Is(damage.Cause, records.ErrCutShort) {
			if d.maxBytes == math.MaxInt32 {
				d.printf("Found %d invalid bytes at the end of %s\n", size-batch.Position, filepath.Base(path))
			}
			break
		}
		if err != nil {
			return err
		}
		d.batch(batch)
		if !d.deep && !d.printData {
			continue
		}
		for record, err := range batch.Records() {
			if err != nil {
				return &records.Damage{File: path, Position: batch.Position, Cause: err}
			}
			if previous >= 0 && record.Offset != previous+1 {
				gaps = append(gaps, fmt.Sprintf("  %d is followed by %d", previous, record.Offset))
			}
			previous = record.Offset
			d.record(batch.Batch, record)
		}
	}
	d.complain("Non-consecutive offsets in ", path, gaps)
	return nil
}

func (d *dump) batch(b records.Stored) {
	horizon := "OptionalLong.empty"
	if b.Is(records.HasDeleteHorizon) {
		horizon = fmt.Sprintf("OptionalLong[%d]", b.BaseTimestamp())
	}
	d.printf("baseOffset: %d lastOffset: %d count: %d baseSequence: %d lastSequence: %d producerId: %d producerEpoch: %d ",
		b.BaseOffset(), b.LastOffset(), b.Count(), b.Sequence(b.BaseOffset()), b.Sequence(b.LastOffset()), b.ProducerID(), b.ProducerEpoch())
	d.printf("partitionLeaderEpoch: %d isTransactional: %t isControl: %t deleteHorizonMs: %s ",
		b.LeaderEpoch(), b.Is(records.Transactional), b.Is(records.Control), horizon)
	d.printf("position: %d %s: %d size: %d magic: 2 compresscodec: %s crc: %d isvalid: %t\n",
		b.Position, timestampType(b.Batch), b.MaxTimestamp(), b.Size(), codecNames[b.Codec()], b.Checksum(), b.Intact())
}

func (d *dump) record(batch records.Batch, r records.Record) {
	if d.skipMetadata && batch.Is(records.Control) {
		return
	}
	var parts []string
	if !d.skipMetadata {
		parts = append(parts, fmt.Sprintf("offset: %d %s: %d keySize: %d valueSize: %d sequence: %d headerKeys: [%s]", r.Offset,
			timestampType(batch), r.Timestamp, sizeOf(r.Key), sizeOf(r.Value), batch.Sequence(r.Offset), strings.Join(r.HeaderKeys(), ",")))
	}
	switch {
	case batch.Is(records.Control):
		parts = append(parts, transactionMarker(batch, r)...)
	case d.offsets:
		parts = append(parts, internalRecord(offsetsjson.Decode, r)...)
	case d.transactions:
		parts = append(parts, internalRecord(offsetsjson.DecodeTransaction, r)...)
	case d.printData:
		// Going through runes replaces what is not UTF-8, as Java does.
		if r.Key != nil {
			parts = append(parts, "key: "+string([]rune(string(r.Key))))
		}
		if r.Value != nil {
			parts = append(parts, "payload: "+string([]rune(string(r.Value))))
		}
	}
	d.printf("%s\n", strings.Join(slices.Insert(parts, 0, "|"), " "))
}

func transactionMarker(batch records.Batch, r records.Record) []string {
	marker, found := batch.MarkerIn(r)
	if !found {
		return nil
	}
	outcome := "ABORT"
	if marker.Commit {
		outcome = "COMMIT"
	}
	return []string{fmt.Sprintf("endTxnMarker: %s coordinatorEpoch: %d", outcome, marker.CoordinatorEpoch)}
}

func timestampType(batch records.Batch) string {
	if batch.Is(records.LogAppendTime) {
		return "LogAppendTime"
	}
	return "CreateTime"
}

func sizeOf(field []byte) int {
	if field == nil {
		return -1
	}
	return len(field)
}
