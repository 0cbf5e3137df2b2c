// Package pollloop is a consumer that behaves as Java's KafkaConsumer does, and
// takes its settings by the same names.
//
// Half of what people call "Kafka's behaviour" happens in the client. The broker
// never hears of max.poll.records, enable.auto.commit or auto.offset.reset, and
// it cannot tell whether anyone is processing what it sent.
//
//	application's goroutine               heartbeat goroutine
//	┌─▶ Poll                              every heartbeat.interval.ms:
//	│     auto commit, if it is time        Heartbeat ──▶ coordinator
//	│     rebalance, if one is due  ◀────── "rejoin"
//	│     find where new partitions start
//	│     fetch, if the buffer is empty   no Poll for max.poll.interval.ms:
//	│     hand out max.poll.records         LeaveGroup ──▶ coordinator
//	└── process the records
//
// Files, in reading order: settings.go, poll.go, heartbeat.go, commit.go,
// positions.go, rebalance.go, assignment.go, membership.go, topics.go, consumer.go
// and transactions.go. For group.protocol=consumer: consumer_protocol.go and consumer_heartbeat.go.
//
// kgo keeps the connections, finds leaders and the coordinator, fetches, and
// supplies the assignors. Its own group consumer is not used: it commits and
// rebalances in the background, and has no max.poll.interval.ms.
//
// Like Java's, a Consumer is for one goroutine. Only membership is shared.
//
// In Kafka: ClassicKafkaConsumer, ConsumerCoordinator and AbstractCoordinator.
// Labs 7 to 10, and 19. Left out: pause and resume, and interceptors.
package pollloop
