// Package records is the format in which records travel and are stored.
//
// A record is a key, a value, a timestamp and some headers. A producer gathers records
// for one partition into a batch, and may compress them together. The batch is the unit
// of everything that a broker does: it is checked, appended, copied and sent whole.
//
// A producer sends three records, numbered 0, 1 and 2 inside their batch. The log ends at
// offset 40, so the broker writes 40 into the header, and they are offsets 40 to 42. It
// changes no other byte that a consumer will decompress.
//
// # Invariants
//
//   - A batch has the same bytes in a request, on the disk, on each follower and in a
//     response, apart from the fields that the leader stamps. Only compaction, or a topic
//     that forces another codec, writes it anew.
//   - Nothing that Validate passes can stop a consumer from decoding it.
//
// # Read
//
//	batch.go  a batch and a record, and what the broker writes into them
//
// # Skip
//
//	fields.go       reading and checking the header
//	record.go       decoding the records inside
//	builder.go      making a batch
//	validate.go     checking what a producer sent
//	compressed.go   what more is checked in a compressed batch
//	compression.go  the four codecs
//	levels.go       how hard they try
//	lz4_frame.go    the part of lz4 that Java can read
//	expansion.go    the limit on what a batch may decompress to
//	scan.go         walking the batches of a file
//	marker.go       the batch that ends a transaction
//
// # In Kafka
//
// DefaultRecordBatch, MemoryRecordsBuilder and LogValidator. Labs 2 and 5.
//
// Left out: message formats 0 and 1.
package records
