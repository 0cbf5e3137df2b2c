package records

import "glassbroker/broker/config"

// checkCompressed holds the rules that only a compressed batch can break.
func checkCompressed(batch Batch, settings *config.Topic) error {
	if batch.Codec() == LZ4 {
		if err := checkLZ4Frame(batch[HeaderSize:]); err != nil {
			return invalid("%v", err)
		}
	}
	limit := settings.MaxRecordBytes
	if batch.Codec() == Uncompressed || limit == 0 || limit >= MaxDecompressedBytes {
		return nil // only a topic that has lowered the limit pays for opening the batch twice
	}
	if largest := batch.largestRecord(); largest > limit {
		return invalid("a record has %d bytes once it is decompressed, and max.decompressed.message.bytes is %d", largest, limit)
	}
	return nil
}

// largestRecord leaves it to checkRecords to refuse records that cannot be read.
func (b Batch) largestRecord() (largest int) {
	b.expand(func(rest []byte, err error) {
		for err == nil && len(rest) > 0 {
			var record []byte
			record, rest = field(rest)
			largest = max(largest, len(record))
		}
	})
	return largest
}
