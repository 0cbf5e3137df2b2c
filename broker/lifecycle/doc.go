// Package lifecycle is a broker's membership of its cluster.
//
//	register ─▶ catch up ─▶ open logs ─▶ unfenced ─▶ ... ─▶ goodbye
//	            └──────────── heartbeats all along ────────────┘
//
// A broker starts fenced: no client is told of it and it leads nothing. It asks
// to be let in only when it knows the metadata and has opened its replicas, so
// it is never elected for something that it cannot yet serve.
//
// Files: lifecycle.go joins and leaves, heartbeats.go is the thread that keeps
// the session, and loader.go is the thread that pulls each new image and hands it
// to the rest of the broker. They share only the current image and two flags.
//
// In Kafka: BrokerLifecycleManager and MetadataLoader. Lab 15.
//
// Left out: a broker's own copy of the metadata log. It is sent a whole image at
// every start, which would be slow with a million partitions.
package lifecycle
