// Package wire is glass wire: it produces one record, and prints the bytes that
// went each way beside what they mean.
package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"glassbroker/internal/cli"
)

// Version 8 is the last whose lengths all have a fixed width outside the records,
// which makes it the easiest to read.
const produceVersion = 8

// Command returns glass wire.
func Command() *cobra.Command {
	var topic, value string
	var partition int32
	command := &cobra.Command{
		Use:     "wire",
		Short:   "Produce one record, and show the bytes of the request and the response",
		Example: "  glass wire --bootstrap-server localhost:9092 --topic test --value hello",
	}
	connection := cli.Connect(command)
	command.Flags().StringVar(&topic, "topic", "", "the `TOPIC` to write to")
	command.Flags().Int32Var(&partition, "partition", 0, "the `PARTITION` to write to")
	command.Flags().StringVar(&value, "value", "hello", "the record's `TEXT`")
	command.RunE = func(*cobra.Command, []string) error {
		if topic == "" {
			return cli.Missing("topic")
		}
		versions := kversion.Stable()
		versions.SetMaxKeyVersion(int16(kmsg.Produce), produceVersion)
		var latest recording
		untapped, err := connection.Client(command.Context(), kgo.ClientID("glass"), kgo.MaxVersions(versions),
			kgo.DisableIdempotentWrite(), kgo.ProducerBatchCompression(kgo.NoCompression()),
			kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.RecordDeliveryTimeout(time.Minute))
		if err != nil {
			return err
		}
		untapped.Close()
		// The tap goes round the client's own dialer, and so sees the bytes before TLS does.
		dial := untapped.OptValue(kgo.Dialer).(dialer)
		client, err := kgo.NewClient(append(untapped.Opts(), kgo.DialTLSConfig(nil), kgo.Dialer(latest.tapping(dial)))...)
		if err != nil {
			return err
		}
		defer client.Close()
		record := &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}
		if err := client.ProduceSync(command.Context(), record).FirstErr(); err != nil {
			return fmt.Errorf("cannot write to partition %d of topic %s: %s%s", partition, topic,
				cli.Message(err, ""), cli.TopicHint(command.Context(), client, topic))
		}
		latest.show(command.OutOrStdout())
		return nil
	}
	return command
}

// recording is the latest Produce, which after any retries is the one that succeeded.
type recording struct {
	mu                sync.Mutex
	on                *tap
	request, response []byte
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func (r *recording) tapping(dial dialer) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &tap{Conn: conn, recording: r}, nil
	}
}

// tap copies bytes as they cross a real connection. The client writes each request whole.
type tap struct {
	net.Conn
	recording *recording
}

func (t *tap) Write(frame []byte) (int, error) {
	if r := t.recording; len(frame) >= 6 && binary.BigEndian.Uint16(frame[4:]) == uint16(kmsg.Produce) {
		r.mu.Lock()
		r.on, r.request, r.response = t, bytes.Clone(frame), nil
		r.mu.Unlock()
	}
	return t.Conn.Write(frame)
}

func (t *tap) Read(into []byte) (int, error) {
	n, err := t.Conn.Read(into)
	r := t.recording
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.on == t {
		r.response = append(r.response, into[:n]...)
	}
	return n, err
}

func (r *recording) show(out io.Writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintf(out, "Produce request, %d bytes\n", len(r.request))
	describeRequest(&fields{out: out, rest: r.request})
	fmt.Fprintf(out, "\nProduce response, %d bytes\n", len(r.response))
	describeResponse(&fields{out: out, rest: r.response})
}
