// Package datadir is a node's data folder: whose it is, and how its files are changed so
// that they survive a crash.
//
// A checkpoint is rewritten as a temporary file, flushed, renamed over the old one, and
// then the folder is flushed. Whenever the power fails, the old or the new one is whole.
//
// # Invariants
//
//   - One process at a time has a folder.
//   - A folder belongs to one node of one cluster for good.
//   - A folder that is refused is left as it was.
//
// # Skip
//
// All of it.
//
//	folder.go           the lock, and meta.properties
//	metadata_folder.go  a second folder, for the metadata log
//	kafka_folder.go     recognising Apache Kafka's own folders
//	disk.go             writing, flushing and replacing files
//	checkpoint.go       the format of a checkpoint
//
// # In Kafka
//
// MetaPropertiesEnsemble, CheckpointFile and kafka-storage.sh format. Lab 6.
//
// Left out: several folders in log.dirs.
package datadir
