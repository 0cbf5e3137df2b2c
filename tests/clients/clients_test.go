//go:build clients

package clients

import (
	"path/filepath"
	"testing"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var allCodecs = []string{"none", "gzip", "snappy", "lz4", "zstd"} // in the order of their numbers

// What a refused transactional producer says: the broker's own words or, if the
// library drops those, the name of the error code.
const (
	brokersWords = "does not support transactions"
	codesName    = `(?i)transactional.?id.?authorization.?failed`
)

func TestClients(t *testing.T) {
	python, goClients := path(".clients/python/bin/python"), path(".clients/go-clients")
	for _, l := range []library{
		{name: "java", command: javaClass("Client"), idempotent: true},
		{name: "kcat", command: []string{source("kcat.sh")}, holdsBack: 5},
		{name: "confluent-kafka", command: []string{python, "-B", source("python/with_confluent_kafka.py")}},
		{name: "kafka-python", command: []string{python, "-B", source("python/with_kafka_python.py")}, idempotent: true, refusal: codesName},
		{name: "kafkajs", command: []string{"node", source("node/kafkajs.js")}, codecs: allCodecs[:2], refusal: codesName},
		{name: "franz-go", command: []string{goClients, "franz-go"}, idempotent: true, refusal: codesName},
		{name: "sarama", command: []string{goClients, "sarama"}, refusal: codesName},
		{name: "kafka-go", command: []string{goClients, "kafka-go"}},
	} {
		t.Run(l.name, func(t *testing.T) {
			onOneAndOnThree(t, l.test)
			t.Run("transactions", l.testTransactions)
		})
	}
	t.Run("streams", func(t *testing.T) {
		onOneAndOnThree(t, testWordCount)
		t.Run("transactions", testExactlyOnceWordCount)
	})
	t.Run("spring", func(t *testing.T) { onOneAndOnThree(t, testSpringExample) })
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
