// Package logdirs is kafka-log-dirs.sh.
package logdirs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// The fields are in the order in which Kafka prints them.
type (
	report struct {
		Brokers []broker `json:"brokers"`
		Version int      `json:"version"`
	}
	broker struct {
		ID      int32    `json:"broker"`
		Folders []folder `json:"logDirs"`
	}
	folder struct {
		Replicas []replica `json:"partitions"`
		Error    *string   `json:"error"`
		Path     string    `json:"logDir"`
	}
	replica struct {
		Partition string `json:"partition"`
		Size      int64  `json:"size"`
		OffsetLag int64  `json:"offsetLag"`
		IsFuture  bool   `json:"isFuture"`
	}
)

// Command is `glass log-dirs`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:     "log-dirs",
		Short:   "Print the size of each replica on each broker, as JSON",
		Example: "  glass log-dirs --bootstrap-server localhost:9092 --describe --topic-list orders --broker-list 1,2",
	}
	connection := cli.Connect(command)
	describe := command.Flags().Bool("describe", false, "describe the data folders (required)")
	topics := command.Flags().String("topic-list", "", "only these `TOPICS`, with commas between them")
	brokers := command.Flags().String("broker-list", "", "only the brokers with these `IDS`, with commas between them")
	command.RunE = func(*cobra.Command, []string) error {
		if !*describe {
			return cli.Missing("describe")
		}
		ids, err := parseIDs(*brokers)
		if err != nil {
			return err
		}
		client, err := connection.Client(command.Context())
		if err != nil {
			return err
		}
		defer client.Close()
		ids, err = chooseBrokers(command.Context(), client, ids)
		if err != nil {
			return err
		}
		return printReport(command.Context(), command.OutOrStdout(), client, ids, split(*topics))
	}
	return command
}

func split(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func parseIDs(list string) ([]int32, error) {
	var ids []int32
	for _, word := range split(list) {
		id, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("--broker-list takes brokers' ids, such as 1,2, and %q is not one", word)
		}
		ids = append(ids, int32(id))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// chooseBrokers checks the ids that were asked for. None means all.
func chooseBrokers(ctx context.Context, client *kgo.Client, asked []int32) ([]int32, error) {
	brokers, err := kadm.NewClient(client).ListBrokers(ctx)
	if err != nil {
		return nil, err
	}
	live := brokers.NodeIDs()
	if len(asked) == 0 {
		return live, nil
	}
	absent := slices.DeleteFunc(slices.Clone(asked), func(id int32) bool { return slices.Contains(live, id) })
	if len(absent) > 0 {
		return nil, fmt.Errorf("ERROR: The given brokers do not exist from --broker-list: %s. Current existent brokers: %s", join(absent), join(live))
	}
	return asked, nil
}

func join(ids []int32) string { return strings.Trim(events.Text(ids), "[]") }

func printReport(ctx context.Context, out io.Writer, client *kgo.Client, ids []int32, topics []string) error {
	fmt.Fprintln(out, "Querying brokers for log directories information")
	r := report{Brokers: []broker{}, Version: 1}
	for _, id := range ids {
		folders, err := askBroker(ctx, client.Broker(int(id)), topics)
		if err != nil {
			return fmt.Errorf("broker %d did not describe its folders: %s", id, cli.Exception(err, ""))
		}
		r.Brokers = append(r.Brokers, broker{ID: id, Folders: folders})
	}
	fmt.Fprintln(out, "Received log directory information from brokers", join(ids))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

func askBroker(ctx context.Context, b *kgo.Broker, topics []string) ([]folder, error) {
	answer, err := b.RetriableRequest(ctx, kmsg.NewPtrDescribeLogDirsRequest())
	if err != nil {
		return nil, err
	}
	response := answer.(*kmsg.DescribeLogDirsResponse)
	folders := []folder{}
	for _, described := range response.Dirs {
		folders = append(folders, newFolder(described, topics))
	}
	return folders, kerr.ErrorForCode(response.ErrorCode)
}

func newFolder(described kmsg.DescribeLogDirsResponseDir, topics []string) folder {
	f := folder{Replicas: []replica{}, Path: described.Dir}
	if err := kerr.ErrorForCode(described.ErrorCode); err != nil {
		f.Error = new(cli.ExceptionName(err))
	}
	slices.SortFunc(described.Topics, func(a, b kmsg.DescribeLogDirsResponseDirTopic) int { return cmp.Compare(a.Topic, b.Topic) })
	for _, topic := range described.Topics {
		if len(topics) > 0 && !slices.Contains(topics, topic.Topic) {
			continue
		}
		slices.SortFunc(topic.Partitions, func(a, b kmsg.DescribeLogDirsResponseDirTopicPartition) int {
			return cmp.Compare(a.Partition, b.Partition)
		})
		for _, p := range topic.Partitions {
			name := fmt.Sprintf("%s-%d", topic.Topic, p.Partition)
			f.Replicas = append(f.Replicas, replica{Partition: name, Size: p.Size, OffsetLag: p.OffsetLag, IsFuture: p.IsFuture})
		}
	}
	return f
}
