package dumplog

import (
	"fmt"
	"path/filepath"
	"strings"

	"glassbroker/broker/logs"
	"glassbroker/broker/records"
)

func (d *dump) offsetIndex(path string, base int64) error {
	index, err := logs.ReadIndex(path)
	if err == nil && index.Len() == 0 {
		d.printf("%s is empty.\n", path)
		return nil
	}
	if err != nil || d.sane {
		return d.sanityCheck(path, index, err)
	}
	file, size, err := openSegment(logBeside(path))
	if err != nil {
		return err
	}
	defer file.Close()

	var mismatches []string
	for i := range index.Len() {
		offset, position := index.Entry(i)
		inLog := int64(-1)
		for batch, err := range records.Headers(file, position, size) {
			if err == nil {
				inLog = batch.LastOffset()
			}
			break
		}
		if inLog != base+offset {
			mismatches = append(mismatches, fmt.Sprintf("  Index offset: %d, log offset: %d", base+offset, inLog))
		}
		if !d.verifyOnly {
			d.printf("offset: %d position: %d\n", base+offset, position)
		}
	}
	d.complain("Mismatches in :", path, mismatches)
	return nil
}

func (d *dump) timeIndex(path string, base int64) error {
	index, err := logs.ReadIndex(path)
	if err != nil || d.sane {
		return d.sanityCheck(path, index, err)
	}
	file, size, err := openSegment(logBeside(path))
	if err != nil {
		return err
	}
	defer file.Close()
	timestamps := map[int64]int64{} // each batch's greatest, by its last offset
	for batch, err := range records.Headers(file, 0, size) {
		if err == nil { // an entry that points past damage is reported below
			timestamps[batch.LastOffset()] = batch.MaxTimestamp()
		}
	}

	var mismatches, disordered, missing []string
	previous := int64(-1)
	for i := range index.Len() {
		timestamp, offset := index.Entry(i)
		switch inLog, found := timestamps[base+offset]; {
		case !found:
			missing = append(missing, fmt.Sprintf("  Indexed offset: %d", base+offset))
		case inLog != timestamp:
			mismatches = append(mismatches, fmt.Sprintf("  Index timestamp: %d, log timestamp: %d", timestamp, inLog))
		case timestamp <= previous:
			disordered = append(disordered, fmt.Sprintf("  Index timestamp: %d, Previously indexed timestamp: %d", timestamp, previous))
		}
		if previous = timestamp; !d.verifyOnly {
			d.printf("timestamp: %d offset: %d\n", timestamp, base+offset)
		}
	}
	d.complain("Found timestamp mismatch in :", path, mismatches)
	d.complain("Found out of order timestamp in :", path, disordered)
	d.complain("The following indexed offsets are not found in the log of :", path, missing)
	return nil
}

// transactionIndex prints the transactions that a segment's markers have aborted.
func (d *dump) transactionIndex(path string, _ int64) error {
	aborted, err := logs.ReadTransactionIndex(path)
	for _, a := range aborted {
		d.printf("version: %d producerId: %d firstOffset: %d lastOffset: %d lastStableOffset: %d\n",
			a.Version, a.ProducerID, a.FirstOffset, a.LastOffset, a.LastStableOffset)
	}
	return err
}

func (d *dump) sanityCheck(path string, index logs.Index, readErr error) error {
	if readErr != nil {
		return readErr
	}
	if err := index.Check(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	d.printf("%s passed sanity check.\n", path)
	return nil
}

func logBeside(path string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + logs.LogSuffix
}
