package sender

import (
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// Settings are the Java producer's, with its defaults.
type Settings struct {
	// The broker is told these, in each Produce request.
	Acks           string
	RequestTimeout time.Duration // for one response

	// No broker ever learns these.
	MaxBlock        time.Duration // for Send to get metadata and memory
	Linger          time.Duration // for a batch to fill
	DeliveryTimeout time.Duration // from a batch's creation to its callbacks
	RetryBackoff    time.Duration
	MetadataMaxAge  time.Duration
	BatchSize       int
	BufferMemory    int
	MaxRequestSize  int
	Retries         int
	Idempotent      bool
	Partitioner     string

	clientOptions []kgo.Opt
}

// ReadSettings reads a producer's properties. Problems are left in the reader.
func ReadSettings(read *cli.Settings) Settings {
	s := Settings{
		Acks:            read.Choice("acks", "all", "-1", "0", "1"),
		RequestTimeout:  read.Millis("request.timeout.ms", 30*time.Second),
		MaxBlock:        read.LongMillis("max.block.ms", time.Minute),
		Linger:          read.LongMillis("linger.ms", 5*time.Millisecond),
		DeliveryTimeout: read.Millis("delivery.timeout.ms", 2*time.Minute),
		RetryBackoff:    read.LongMillis("retry.backoff.ms", 100*time.Millisecond),
		MetadataMaxAge:  read.LongMillis("metadata.max.age.ms", 5*time.Minute),
		BatchSize:       read.Int("batch.size", 16384, 0),
		BufferMemory:    read.Long("buffer.memory", 32<<20, 0),
		MaxRequestSize:  read.Int("max.request.size", 1<<20, 0),
		Retries:         read.Int("retries", math.MaxInt32, 0),
		Idempotent:      read.Bool("enable.idempotence", true),
		Partitioner:     read.Text("partitioner.class", ""),
	}
	if s.Partitioner != "" && s.Partitioner != crc32Partitioner {
		read.Refuse("partitioner.class", "Leave it out for Java's default, or name "+crc32Partitioner+" for librdkafka's")
	}
	if s.BatchSize > s.BufferMemory {
		culprit := "buffer.memory"
		if !read.Has(culprit) {
			culprit = "batch.size"
		}
		read.Refuse(culprit, "buffer.memory must have room for one batch of batch.size")
	}

	oneTry := cli.Milliseconds((s.Linger + s.RequestTimeout).Milliseconds())
	if s.DeliveryTimeout < oneTry && read.Has("delivery.timeout.ms") {
		read.Refuse("delivery.timeout.ms", "delivery.timeout.ms should be equal to or larger than linger.ms + request.timeout.ms")
	}
	s.DeliveryTimeout = max(s.DeliveryTimeout, oneTry)

	acks := map[string]kgo.Acks{"all": kgo.AllISRAcks(), "-1": kgo.AllISRAcks(), "0": kgo.NoAck(), "1": kgo.LeaderAck()}[s.Acks]
	if s.Idempotent && (acks != kgo.AllISRAcks() || s.Retries == 0) {
		if read.Has("enable.idempotence") {
			read.Refuse("enable.idempotence", "Must set acks to all and retries to non-zero in order to use the idempotent producer")
		}
		s.Idempotent = false // as in Java, without a word
	}
	s.clientOptions = append(cli.CommonOptions(read),
		cli.TopicsByName(),
		kgo.RequiredAcks(acks),
		kgo.DisableIdempotentWrite(), // idempotence.go does that, not kgo
		kgo.RequestRetries(0),        // and sender.go retries
	)
	return s
}
