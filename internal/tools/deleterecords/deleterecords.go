// Package deleterecords is kafka-delete-records.sh: it moves the start of
// partitions forward, to the offsets in a JSON file.
package deleterecords

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cli"
)

const example = `{"partitions": [{"topic": "orders", "partition": 0, "offset": 10}], "version": 1}`

// Command returns the tool.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:     "delete-records",
		Short:   "Delete the records before an offset",
		Example: "  echo '" + example + "' > delete.json\n  glass delete-records --bootstrap-server localhost:9092 --offset-json-file delete.json",
	}
	connection := cli.Connect(command)
	file := command.Flags().String("offset-json-file", "", "the new first offset of each partition, where -1 is its end (required)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *file == "" {
			return cli.Missing("offset-json-file")
		}
		text, err := cli.ReadText(*file)
		if err != nil {
			return err
		}
		offsets, err := parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w\nThe form is %s", *file, err, example)
		}
		admin, err := connection.Admin(command.Context())
		if err != nil {
			return err
		}
		defer admin.Close()
		deleteRecords(command, admin, offsets)
		return nil
	}
	return command
}

// parse fills in no defaults: a misspelt "partition" must not mean partition 0.
func parse(text []byte) (kadm.Offsets, error) {
	file := struct {
		Version    int
		Partitions []struct {
			Topic     string
			Partition *int32
			Offset    *int64
		}
	}{Version: 1}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("the file is not the JSON that is expected: %w", err)
	}
	if file.Version != 1 {
		return nil, fmt.Errorf("version %d is not supported", file.Version)
	}
	if file.Partitions == nil {
		return nil, errors.New(`"partitions" is missing`)
	}
	var offsets kadm.Offsets
	for i, entry := range file.Partitions {
		if entry.Topic == "" || entry.Partition == nil || entry.Offset == nil {
			return nil, fmt.Errorf(`entry %d needs "topic", "partition" and "offset"`, i+1)
		}
		if _, repeated := offsets.Lookup(entry.Topic, *entry.Partition); repeated {
			return nil, fmt.Errorf("Offset json file contains duplicate topic partitions: %s-%d", entry.Topic, *entry.Partition) //nolint:staticcheck // Kafka's wording
		}
		offsets.AddOffset(entry.Topic, *entry.Partition, *entry.Offset, -1)
	}
	return offsets, nil
}

// deleteRecords prints a line for each partition. As in Kafka, one that fails
// does not change the exit code.
func deleteRecords(command *cobra.Command, admin *kadm.Client, offsets kadm.Offsets) {
	out := command.OutOrStdout()
	fmt.Fprintln(out, "Executing records delete operation")
	results, err := admin.DeleteRecords(command.Context(), offsets)
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	}
	fmt.Fprintln(out, "Records delete operation completed:")
	for _, asked := range offsets.Sorted() {
		result, answered := results.Lookup(asked.Topic, asked.Partition)
		if !answered {
			result.Err = cmp.Or(err, error(kerr.UnknownTopicOrPartition))
		}
		if fmt.Fprintf(out, "partition: %s-%d\t", asked.Topic, asked.Partition); result.Err != nil {
			fmt.Fprintf(out, "error: %s\n", cli.Exception(result.Err, ""))
		} else {
			fmt.Fprintf(out, "low_watermark: %d\n", result.LowWatermark)
		}
	}
}
