//go:build clients

package clients

import (
	"path/filepath"
	"testing"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var allCodecs = []string{"none", "gzip", "snappy", "lz4", "zstd"} // in the order of their numbers

func TestClients(t *testing.T) {
	python, goClients := path(".clients/python/bin/python"), path(".clients/go-clients")
	for _, l := range []library{
		// Spring and Streams copy with the Java client.
		{name: "java", command: javaClass("Client"), idempotent: true, logsIn: true, fenced: "ProducerFencedException|InvalidProducerEpochException"},
		{name: "kcat", command: []string{source("kcat.sh")}, holdsBack: 5, fenced: "fenced by a newer instance"},
		{
			name: "confluent-kafka", command: []string{python, "-B", source("python/with_confluent_kafka.py")},
			fenced: "_FENCED", copies: true, logsIn: true,
		},
		{
			name: "kafka-python", command: []string{python, "-B", source("python/with_kafka_python.py")}, idempotent: true,
			fenced: "ProducerFencedError", copies: true,
		},
		{
			name: "kafkajs", command: []string{"node", source("node/kafkajs.js")}, codecs: allCodecs[:2],
			fenced: "INVALID_PRODUCER_EPOCH", copies: true,
		},
		{
			name: "franz-go", command: []string{goClients, "franz-go"}, idempotent: true,
			fenced: "PRODUCER_FENCED|INVALID_PRODUCER_EPOCH", copies: true, logsIn: true,
		},
		{name: "sarama", command: []string{goClients, "sarama"}, fenced: "There is a newer producer|an old epoch", copies: true},
		{name: "kafka-go", command: []string{goClients, "kafka-go"}},
	} {
		t.Run(l.name, func(t *testing.T) {
			onOneAndOnThree(t, l.test)
			if l.logsIn {
				overSASLSSL(t, l.test)
			}
			if l.fenced != "" {
				withTransactions(t, l.testTransactions)
			}
		})
	}
	t.Run("consumer-protocol", testConsumerProtocol)
	t.Run("streams", func(t *testing.T) {
		onOneAndOnThree(t, testWordCount)
		withTransactions(t, testExactlyOnceWordCount)
	})
	t.Run("spring", func(t *testing.T) {
		onOneAndOnThree(t, testSpringExample)
		overSASLSSL(t, testSpringExample)
		withTransactions(t, testSpringExactlyOnce)
	})
}

func withTransactions(t *testing.T, test func(*stage)) {
	t.Run("transactions", func(t *testing.T) { onOneAndOnThree(t, test) })
}

func path(fromRoot string) string { return filepath.Join(harness.Root(), fromRoot) }

func source(name string) string { return path("tests/clients/programs/" + name) }

// java starts a JVM that spends little time compiling, which is most of a short run.
func java(arguments ...string) []string {
	return append([]string{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}, arguments...)
}

func javaClass(name string) []string {
	return java("-cp", path(".clients/java")+":"+path(".clients/jars/*"), name)
}
