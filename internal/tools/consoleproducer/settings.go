package consoleproducer

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// settings are the Java producer's.
type settings struct {
	linger, maxBlock, deliveryTimeout  time.Duration
	batchSize, maxRequestSize, retries int
	clientOptions                      []kgo.Opt
}

const roundRobin = "org.apache.kafka.clients.producer.RoundRobinPartitioner"

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

var acksByName = map[string]kgo.Acks{"all": kgo.AllISRAcks(), "-1": kgo.AllISRAcks(), "0": kgo.NoAck(), "1": kgo.LeaderAck()}

func readSettings(read *cli.Settings) settings {
	s := settings{
		linger:         read.LongMillis("linger.ms", 0),
		maxBlock:       read.LongMillis("max.block.ms", time.Minute),
		batchSize:      read.Int("batch.size", 16384, 0),
		retries:        read.Int("retries", 3, 0),
		maxRequestSize: read.Int("max.request.size", 1<<20, 0),
	}
	requestTimeout := read.Millis("request.timeout.ms", 30*time.Second)
	s.deliveryTimeout = DeliveryTimeout(read, s.linger)
	// The sender decides what goes together and when, so kgo must not.
	largest := int32(min(max(s.maxRequestSize, 1024), 1<<29))
	s.clientOptions = append(cli.CommonOptions(read),
		cli.TopicsByName(),
		kgo.ManualFlushing(),
		kgo.MaxBufferedRecords(1<<30),
		kgo.ProducerBatchMaxBytes(largest),
		kgo.BrokerMaxWriteBytes(max(2*largest, 100<<20)),
		kgo.AllowAutoTopicCreation(),
		kgo.ProduceRequestTimeout(max(requestTimeout, 100*time.Millisecond)),
	)
	s.clientOptions = append(s.clientOptions, ProducerOptions(read, s.batchSize, s.retries)...)
	return s
}

// DeliveryTimeout reads delivery.timeout.ms. Left out, it grows to cover a linger and a request.
func DeliveryTimeout(read *cli.Settings, linger time.Duration) time.Duration {
	const name = "delivery.timeout.ms"
	least := cli.Milliseconds((linger + read.Millis("request.timeout.ms", 30*time.Second)).Milliseconds())
	timeout := read.Millis(name, 2*time.Minute)
	if timeout < least && read.Has(name) {
		read.Refuse(name, "delivery.timeout.ms should be equal to or larger than linger.ms + request.timeout.ms")
	}
	return max(timeout, least)
}

// ProducerOptions reads the codec, the partitioner, acks and idempotence.
func ProducerOptions(read *cli.Settings, batchSize, retries int) []kgo.Opt {
	return append([]kgo.Opt{
		kgo.ProducerBatchCompression(codecs[read.Choice("compression.type", "none", "gzip", "snappy", "lz4", "zstd")]),
		kgo.RecordPartitioner(readPartitioner(read, batchSize)),
	}, readGuarantees(read, retries)...)
}

// readPartitioner gives Java's default unless another is named: a key's murmur2
// hash picks its partition, and records without keys stay on one partition
// until they have filled a batch (KIP-794).
func readPartitioner(read *cli.Settings, batchSize int) kgo.Partitioner {
	useKeys := !read.Bool("partitioner.ignore.keys", false)
	adaptive := read.Bool("partitioner.adaptive.partitioning.enable", true)
	switch read.Text("partitioner.class", "") {
	case roundRobin:
		return kgo.RoundRobinPartitioner()
	case "":
	default:
		read.Refuse("partitioner.class", "Leave it out for the sticky default, or name "+roundRobin)
	}
	return kgo.UniformBytesPartitioner(max(batchSize, 1), adaptive, useKeys, nil)
}

// readGuarantees follows Java: idempotence is on unless another setting rules
// it out, and that is an error only if it was asked for by name.
func readGuarantees(read *cli.Settings, retries int) []kgo.Opt {
	acks := acksByName[read.Choice("acks", "all", "-1", "0", "1")]
	options := []kgo.Opt{kgo.RequiredAcks(acks), kgo.RecordRetries(retries)}
	wanted, possible := read.Bool("enable.idempotence", true), acks == kgo.AllISRAcks() && retries > 0
	if wanted && possible {
		return options
	}
	if wanted && read.Has("enable.idempotence") {
		read.Refuse("enable.idempotence", "Must set acks to all and retries to non-zero in order to use the idempotent producer")
	}
	return append(options, kgo.DisableIdempotentWrite())
}
