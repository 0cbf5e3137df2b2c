// Package lifecycle keeps a broker in its cluster.
//
//	register ─▶ catch up ─▶ open logs ─▶ unfenced ─▶ ... ─▶ controlled shutdown
//	            └──────────────── heartbeats all along ────────────────┘
//
// Broker 2 starts, registers, and is given broker epoch 40: the version of the image that
// holds its registration. It is fenced, so no client is told of it and it leads nothing.
// It pulls the image and opens its replicas. Its next heartbeat says "I have applied 40",
// and the controller unfences it.
//
// # Invariants
//
//   - A broker is never elected for something that it cannot yet serve.
//   - Its replicas and groups follow an image before any request can see that image.
//
// Two threads run here, one for heartbeats and one for images. They share only the
// current image and two flags.
//
// # Read
//
//	lifecycle.go  joining, heartbeats, following the controller, and leaving
//
// # Skip
//
//	manager.go        the state, and starting and stopping the threads
//	registration.go   asking until the controller agrees
//	images.go         pulling an image, and publishing it
//	idle_settings.go  naming the topic settings that do nothing
//
// # In Kafka
//
// BrokerLifecycleManager and MetadataLoader. Labs 11 and 15.
//
// Left out: a broker's own copy of the metadata log. It is sent a whole image at
// every start, which would be slow with a million partitions.
//
// The designs behind its rules: [KIP-631].
//
// [KIP-631]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-631%3A+The+Quorum-based+Kafka+Controller
package lifecycle
