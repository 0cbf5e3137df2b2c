//nolint:staticcheck // Kafka's messages begin with a capital
package reassign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"

	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// generate places the topics as the controller would on a cluster of just the listed brokers.
func (t *tool) generate(ctx context.Context) error {
	topics, err := readTopics(t.topicsFile)
	if err != nil {
		return err
	}
	cluster, err := t.describe(ctx, topics)
	if err != nil {
		return err
	}
	image, err := t.imagine(cluster.Brokers)
	if err != nil {
		return err
	}
	folders := t.folders(ctx, cluster)
	var current, proposed plan
	for _, topic := range cluster.Topics.Sorted() {
		partitions := topic.Partitions.Sorted()
		assignments, err := controller.Place(image, len(partitions), len(partitions[0].Replicas))
		if err != nil {
			return err
		}
		image.Topics[topic.Topic] = &metadata.Topic{Partitions: make([]metadata.Partition, len(partitions))}
		for i, p := range partitions {
			current = append(current, present(p, folders))
			proposed = append(proposed, placement{p.Topic, &p.Partition, assignments[i], slices.Repeat([]string{anyFolder}, len(assignments[i]))})
		}
	}
	fmt.Fprintf(t.out, "Current partition replica assignment\n%s\n\nProposed partition reassignment configuration\n%s\n", current, proposed)
	return nil
}

func readTopics(name string) (topics []string, err error) {
	var file struct{ Topics []struct{ Topic string } }
	if err := cli.ReadJSON(name, &file); err != nil {
		return nil, err
	}
	for _, entry := range file.Topics {
		topics = append(topics, entry.Topic)
	}
	if len(topics) == 0 || slices.Contains(topics, "") {
		return nil, fmt.Errorf(`%s must list topics, as in {"version":1,"topics":[{"topic":"test"}]}`, name)
	}
	if twice := repeats(topics); len(twice) > 0 {
		return nil, fmt.Errorf("List of topics to reassign contains duplicate entries: [%s]", commas(twice))
	}
	return topics, nil
}

func (t *tool) imagine(live kadm.BrokerDetails) (*metadata.Image, error) {
	image := &metadata.Image{Brokers: map[int32]metadata.Broker{}, Topics: map[string]*metadata.Topic{}}
	withRack := 0
	for _, word := range config.Split(t.brokerList) {
		id, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("--broker-list takes brokers' ids, such as 1,2,3, and %q is not one", word)
		}
		if _, twice := image.Brokers[int32(id)]; twice {
			return nil, fmt.Errorf("Broker list contains duplicate entries: [%d]", id)
		}
		index := slices.IndexFunc(live, func(b kadm.BrokerDetail) bool { return b.NodeID == int32(id) })
		if index < 0 {
			return nil, fmt.Errorf("Unknown broker id %d", id)
		}
		broker := metadata.Broker{ID: int32(id)}
		if rack := live[index].Rack; rack != nil && !t.ignoreRacks {
			broker.Rack = *rack
			withRack++
		}
		image.Brokers[broker.ID] = broker
	}
	if len(image.Brokers) == 0 {
		return nil, cli.Missing("broker-list")
	}
	if withRack > 0 && withRack < len(image.Brokers) {
		return nil, errors.New("Not all brokers have rack information. Add --disable-rack-aware in command line " +
			"to make replica assignment without rack information.")
	}
	return image, nil
}
