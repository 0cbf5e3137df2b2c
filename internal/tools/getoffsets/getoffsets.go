// Package getoffsets is kafka-get-offsets.sh: it asks each partition's leader
// for its first offset, its next one, or the one at a time.
package getoffsets

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// namedTimes are the values that ListOffsets takes in place of a timestamp. The
// last three are for tiered storage, and only Apache Kafka answers them.
var namedTimes = map[string]int64{
	"latest": -1, "earliest": -2, "max-timestamp": -3, "earliest-local": -4, "latest-tiered": -5, "earliest-pending-upload": -6,
}

type options struct {
	connection                               *cli.Connection
	topic, partitions, topicPartitions, time string
	excludeInternal                          bool
}

// Command returns the tool.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:     "get-offsets",
		Short:   "Print where partitions start or end, or their offsets at a time",
		Example: "  glass get-offsets --bootstrap-server localhost:9092 --topic orders --time earliest",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.run(command); err != nil {
				return fmt.Errorf("Error occurred: %w", err) //nolint:staticcheck // Kafka's wording
			}
			return nil
		},
	}
	o.connection = cli.Connect(command)
	flags := command.Flags()
	flags.StringVar(&o.topic, "topic", "", "a topic or a regular expression (default: all topics)")
	flags.StringVar(&o.partitions, "partitions", "", "partition numbers, with commas between them (default: all)")
	flags.StringVar(&o.topicPartitions, "topic-partitions", "", "patterns such as a:1,b:0-3,c,d:5-,e:-3, where a range leaves out its end")
	flags.StringVar(&o.time, "time", "latest", "milliseconds since 1970, or latest (-1), earliest (-2) or max-timestamp (-3)")
	flags.BoolVar(&o.excludeInternal, "exclude-internal-topics", false, "leave out __consumer_offsets and __transaction_state")
	return command
}

func (o *options) run(command *cobra.Command) error {
	timestamp, err := parseTime(o.time)
	if err != nil {
		return err
	}
	filters, err := o.filters()
	if err != nil {
		return err
	}
	client, err := o.connection.Client(command.Context())
	if err != nil {
		return err
	}
	defer client.Close()
	topics, err := kadm.NewClient(client).ListTopicsWithInternal(command.Context())
	if err != nil {
		return err
	}
	if o.excludeInternal {
		topics.FilterInternal()
	}
	request := buildRequest(topics, filters, timestamp)
	if len(request.Topics) == 0 {
		hint := strings.Replace(cli.DidYouMean(o.topic, topics.Names()), " ", ". ", 1)
		return errors.New("Could not match any topic-partitions with the specified filters" + hint)
	}

	answers := collect(client.RequestSharded(command.Context(), request))
	for _, tp := range slices.SortedFunc(maps.Keys(answers), metadata.TopicPartition.Compare) {
		if answer := answers[tp]; answer.err != nil {
			fmt.Fprintf(command.ErrOrStderr(), "Skip getting offsets for topic-partition %v due to error: %s\n", tp, cli.Exception(answer.err, ""))
		} else if answer.offset >= 0 {
			fmt.Fprintf(command.OutOrStdout(), "%s:%d:%d\n", tp.Topic, tp.Partition, answer.offset)
		}
	}
	return nil
}

func parseTime(text string) (int64, error) {
	if timestamp, named := namedTimes[text]; named {
		return timestamp, nil
	}
	timestamp, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("Malformed time argument %s. Please use -1 or latest / -2 or earliest / -3 or max-timestamp / "+ //nolint:staticcheck // Kafka's wording
			"-4 or earliest-local / -5 or latest-tiered / -6 or earliest-pending-upload, or a specified long format timestamp", text)
	}
	return timestamp, nil
}

func buildRequest(topics kadm.TopicDetails, filters []filter, timestamp int64) *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	for _, topic := range topics.Sorted() {
		asked := kmsg.ListOffsetsRequestTopic{Topic: topic.Topic}
		for _, number := range topic.Partitions.Numbers() {
			if slices.ContainsFunc(filters, func(f filter) bool { return f.matches(topic.Topic, number) }) {
				partition := kmsg.NewListOffsetsRequestTopicPartition()
				partition.Partition, partition.Timestamp = number, timestamp
				asked.Partitions = append(asked.Partitions, partition)
			}
		}
		if len(asked.Partitions) > 0 {
			request.Topics = append(request.Topics, asked)
		}
	}
	return request
}

type answer struct {
	offset int64
	err    error
}

// collect merges the leaders' answers. One that is down costs only its partitions.
func collect(shards []kgo.ResponseShard) map[metadata.TopicPartition]answer {
	answers := map[metadata.TopicPartition]answer{}
	for _, shard := range shards {
		for _, topic := range shard.Req.(*kmsg.ListOffsetsRequest).Topics {
			for _, p := range topic.Partitions {
				answers[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}] = answer{-1, shard.Err}
			}
		}
		if response, ok := shard.Resp.(*kmsg.ListOffsetsResponse); ok && shard.Err == nil {
			for _, topic := range response.Topics {
				for _, p := range topic.Partitions {
					answers[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}] = answer{p.Offset, kerr.ErrorForCode(p.ErrorCode)}
				}
			}
		}
	}
	return answers
}
