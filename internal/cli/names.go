package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// JavaNames are the settings of Java's producer, consumer and admin client. One
// file often serves several tools, and a real name must not be called a typo.
var JavaNames = strings.Fields(`
	acks allow.auto.create.topics auto.commit.interval.ms auto.offset.reset batch.size bootstrap.servers
	buffer.memory check.crcs client.dns.lookup client.id client.rack compression.gzip.level compression.lz4.level
	compression.type compression.zstd.level connections.max.idle.ms default.api.timeout.ms delivery.timeout.ms
	enable.auto.commit enable.idempotence enable.metrics.push exclude.internal.topics fetch.max.bytes
	fetch.max.wait.ms fetch.min.bytes group.id group.instance.id group.protocol group.remote.assignor
	heartbeat.interval.ms interceptor.classes isolation.level key.deserializer key.serializer linger.ms max.block.ms
	max.in.flight.requests.per.connection max.partition.fetch.bytes max.poll.interval.ms max.poll.records
	max.request.size metadata.max.age.ms metadata.max.idle.ms metadata.recovery.strategy metric.reporters
	partition.assignment.strategy partitioner.adaptive.partitioning.enable partitioner.availability.timeout.ms
	partitioner.class partitioner.ignore.keys receive.buffer.bytes reconnect.backoff.max.ms reconnect.backoff.ms
	request.timeout.ms retries retry.backoff.max.ms retry.backoff.ms security.protocol send.buffer.bytes
	session.timeout.ms socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms
	transaction.timeout.ms transactional.id value.deserializer value.serializer`)

// mixUps are names that people write for another, too far from it to be found
// by spelling: blends of two settings, those of Kafka's oldest clients, and librdkafka's.
var mixUps = map[string]string{
	"auto.commit.reset":     "auto.offset.reset",
	"auto.commit.enable":    "enable.auto.commit",
	"metadata.broker.list":  "bootstrap.servers",
	"zookeeper.connect":     "bootstrap.servers",
	"request.required.acks": "acks",
	"compression.codec":     "compression.type",

	"sasl.mechanisms": "sasl.mechanism", "sasl.username": "sasl.jaas.config", "sasl.password": "sasl.jaas.config",
	"ssl.ca.location": "ssl.truststore.location", "ssl.certificate.location": "ssl.keystore.location", "ssl.key.location": "ssl.keystore.location",
}

// otherSecurityNames choose among Java's own ways to do TLS.
var otherSecurityNames = strings.Fields(`ssl.protocol ssl.provider ssl.keymanager.algorithm ssl.trustmanager.algorithm
	ssl.secure.random.implementation ssl.engine.factory.class sasl.client.callback.handler.class sasl.login.callback.handler.class`)

// partOfSecret is what the rest of a JAAS entry or of a PEM key reads as, after a line without its backslash.
var partOfSecret = regexp.MustCompile(`^([A-Za-z0-9+/]{40,}|username|password|-----END)$`)

func explainUnused(name string, known []string) string {
	if partOfSecret.MatchString(name) {
		return "A line of a password or a key stands by itself, and is not used. End the line before it with a backslash."
	}
	if slices.Contains(JavaNames, name) || slices.Contains(otherSecurityNames, name) {
		return fmt.Sprintf("The configuration %q is one of Kafka's, but has no effect here.", name)
	}
	hint := DidYouMean(name, known)
	if meant, mixedUp := mixUps[name]; mixedUp {
		hint = fmt.Sprintf(" Did you mean %s?", meant)
	} else if hint == "" {
		hint = DidYouMean(name, JavaNames)
	}
	return fmt.Sprintf("The configuration %q was supplied but isn't a known config.%s", name, hint)
}
