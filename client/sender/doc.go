// Package sender is a producer that behaves as Java's KafkaProducer does, and
// takes its settings by the same names.
//
// Send does not send. It leaves the record in memory and returns, and another
// goroutine does the rest. No broker ever hears of linger.ms, buffer.memory or
// delivery.timeout.ms, or of a record that is still waiting here.
//
//	application's goroutine         sender goroutine
//	Send                            ┌─▶ fail batches older than delivery.timeout.ms
//	  wait for metadata             │   send batches that are full, or have lingered
//	  check the size                │   on a response: finish the batch, or retry it
//	  choose a partition            └── run the callbacks
//	  add to a batch ──▶ accumulator
//
// Files, in reading order: settings.go, send.go, partitioner.go, accumulator.go,
// sender.go, idempotence.go, produce.go, metadata.go and producer.go.
//
// kgo only keeps the connections. Its own producer is not used: it has no
// max.block.ms, and does not give up on a batch that may have arrived.
//
// Any goroutine may call Send. One mutex guards the whole Producer, and is never
// held during a request or a callback.
//
// In Kafka: KafkaProducer, BuiltInPartitioner, RecordAccumulator and Sender. Lab 22.
// Left out: compression, headers, transactions, splitting a batch that is too
// large, and having more than one request on its way to a broker. Java has five.
package sender
