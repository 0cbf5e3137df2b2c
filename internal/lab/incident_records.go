package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const readTimeout = 10 * time.Second

// copyRecords writes all that a topic has now to a file, a line for each record: partition,
// offset and the start of the value. It needs no group, which may be what is broken.
// A topic that does not exist has no records, and one that cannot be read is "no".
func copyRecords(ctx context.Context, bootstrap, topic, file string) (string, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(bootstrap, ",")...), kgo.ClientID("check"), kgo.KeepControlRecords())
	if err != nil {
		return "", err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	lines, err := readToTheEnd(ctx, client, topic)
	if err != nil {
		return "no", nil //nolint:nilerr // a broken cluster is a finding, and the script reports it
	}
	return "", os.WriteFile(file, lines, 0o644)
}

func readToTheEnd(ctx context.Context, client *kgo.Client, topic string) ([]byte, error) {
	admin := kadm.NewClient(client)
	topics, err := admin.ListTopics(ctx, topic)
	if err != nil || errors.Is(topics[topic].Err, kerr.UnknownTopicOrPartition) {
		return nil, err
	}
	starts, err1 := admin.ListStartOffsets(ctx, topic)
	ends, err2 := admin.ListEndOffsets(ctx, topic)
	if err := errors.Join(err1, err2, starts.Error(), ends.Error()); err != nil {
		return nil, err
	}
	from, unread := map[int32]kgo.Offset{}, map[int32]int64{}
	for partition, end := range ends[topic] {
		if starts[topic][partition].Offset < end.Offset {
			from[partition] = kgo.NewOffset().AtStart()
			unread[partition] = end.Offset
		}
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: from})

	var lines []byte
	for len(unread) > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, err
		}
		for record := range fetches.RecordsAll() {
			if !record.Attrs.IsControl() {
				value := bytes.Join(bytes.Fields(record.Value), []byte("_"))
				lines = fmt.Appendf(lines, "%d %d %.100s\n", record.Partition, record.Offset, value)
			}
			if record.Offset+1 >= unread[record.Partition] {
				delete(unread, record.Partition)
			}
		}
	}
	return lines, nil
}

// backdate writes each KEY VALUE line of a file with the timestamp of so many hours ago,
// which no console tool can do.
func backdate(ctx context.Context, bootstrap, topic, hours, file string) error {
	age, err1 := strconv.Atoi(hours)
	text, err2 := os.ReadFile(file)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	// Batches are small and not compressed, so that the records fill several segments.
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(bootstrap, ",")...), kgo.DisableIdempotentWrite(),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(256<<10))
	if err != nil {
		return err
	}
	defer client.Close()
	then := time.Now().Add(-time.Duration(age) * time.Hour)
	var records []*kgo.Record
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		records = append(records, &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(value), Timestamp: then})
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	return client.ProduceSync(ctx, records...).FirstErr()
}
