// Package leaderelection is kafka-leader-election.sh.
//
//nolint:staticcheck // Kafka's messages begin with a capital
package leaderelection

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

type options struct {
	election, topic, file string
	partition             int32
	all                   bool
}

// Command returns glass leader-election.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "leader-election",
		Short: "Give partitions back to their preferred leaders, or force a leader on an offline one",
		Example: "  glass leader-election --bootstrap-server localhost:9092 --election-type preferred --all-topic-partitions\n" +
			"  glass leader-election --bootstrap-server localhost:9092 --election-type unclean --topic test --partition 0",
	}
	connection := cli.Connect(command)
	flags := command.Flags()
	flags.StringVar(&o.election, "election-type", "", "`preferred`, or unclean, which acts only where there is no leader and may lose records")
	flags.StringVar(&o.topic, "topic", "", "the `TOPIC` of one partition")
	flags.Int32Var(&o.partition, "partition", 0, "that partition's `NUMBER`")
	flags.BoolVar(&o.all, "all-topic-partitions", false, "every partition that needs the election")
	flags.StringVar(&o.file, "path-to-json-file", "", "a `FILE` such as {\"partitions\":[{\"topic\":\"test\",\"partition\":0}]}")
	flags.StringVar(&connection.ConfigFile, "admin.config", "", "the older name of --command-config")
	command.RunE = func(*cobra.Command, []string) error {
		how, known := map[string]kadm.ElectLeadersHow{"PREFERRED": kadm.ElectPreferredReplica, "UNCLEAN": kadm.ElectLiveReplica}[strings.ToUpper(o.election)]
		if o.election == "" {
			return errors.New("Missing required option(s): election-type")
		} else if !known {
			return fmt.Errorf("Cannot parse argument '%s' of option election-type: it is preferred or unclean", o.election)
		}
		partitions, err := o.partitions(flags.Changed("partition"))
		if err != nil {
			return err
		}
		admin, err := connection.Admin(command.Context())
		if err != nil {
			return err
		}
		defer admin.Close()
		results, err := admin.ElectLeaders(command.Context(), how, partitions)
		if err != nil {
			return errors.New(cli.Exception(err, ""))
		}
		return report(command.OutOrStdout(), strings.ToUpper(o.election), results)
	}
	return command
}

// partitions is nil for all of them, and so must never be nil for an empty file.
func (o options) partitions(hasPartition bool) (kadm.TopicsSet, error) {
	hasTopic, hasFile := o.topic != "", o.file != ""
	switch {
	case hasTopic && hasFile || o.all == (hasTopic || hasFile):
		return nil, errors.New("One and only one of the following options is required: topic, all-topic-partitions, path-to-json-file")
	case hasTopic && !hasPartition:
		return nil, errors.New("Missing required option(s): partition")
	case hasPartition && !hasTopic:
		return nil, errors.New("Option partition is only allowed if topic is used")
	case hasTopic:
		return kadm.TopicsSet{o.topic: {o.partition: {}}}, nil
	case o.all:
		return nil, nil
	}
	var file struct {
		Partitions []struct {
			Topic     string
			Partition *int32
		}
	}
	if err := cli.ReadJSON(o.file, &file); err != nil {
		return nil, err
	}
	if len(file.Partitions) == 0 {
		return nil, errors.New(`Replica election data is missing "partitions" field, or it is empty`)
	}
	set := kadm.TopicsSet{}
	for i, entry := range file.Partitions {
		if entry.Topic == "" || entry.Partition == nil {
			return nil, fmt.Errorf(`Entry %d of %s needs both "topic" and "partition"`, i+1, o.file)
		}
		if set.Lookup(entry.Topic, *entry.Partition) {
			return nil, fmt.Errorf("Replica election data contains duplicate partitions: [%s-%d]", entry.Topic, *entry.Partition)
		}
		set.Add(entry.Topic, *entry.Partition)
	}
	return set, nil
}

func report(out io.Writer, election string, results kadm.ElectLeadersResults) error {
	var order []metadata.TopicPartition
	for topic, partitions := range results {
		for partition := range partitions {
			order = append(order, metadata.TopicPartition{Topic: topic, Partition: partition})
		}
	}
	slices.SortFunc(order, metadata.TopicPartition.Compare)
	var elected, needless, failures []string
	for _, tp := range order {
		switch result := results[tp.Topic][tp.Partition]; {
		case result.Err == nil:
			elected = append(elected, tp.String())
		case errors.Is(result.Err, kerr.ElectionNotNeeded):
			needless = append(needless, tp.String())
		default:
			failures = append(failures, fmt.Sprintf("%s: %s", tp, cli.Exception(result.Err, result.ErrMessage)))
		}
	}
	if len(elected) > 0 {
		fmt.Fprintf(out, "Successfully completed leader election (%s) for partitions %s\n", election, strings.Join(elected, ", "))
	}
	if len(needless) > 0 {
		fmt.Fprintf(out, "Valid replica already elected for partitions %s\n", strings.Join(needless, ", "))
	}
	for _, failure := range failures {
		fmt.Fprintf(out, "Error completing leader election (%s) for partition: %s\n", election, failure)
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d replica(s) could not be elected", len(failures))
	}
	return nil
}
