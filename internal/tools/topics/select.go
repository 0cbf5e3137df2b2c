package topics

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// find returns the topics that the flags select, by name. It asks for all and
// filters them here, since asking for one by name could create it.
func (t *tool) find(ctx context.Context, mustExist bool) ([]kmsg.MetadataResponseTopic, error) {
	selects, err := t.selector()
	if err != nil {
		return nil, err
	}
	cluster, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	var found []kmsg.MetadataResponseTopic
	var names []string
	for _, topic := range cluster.Topics {
		names = append(names, *topic.Topic)
		if selects(topic) && (!topic.IsInternal || !t.excludeInternal) {
			found = append(found, topic)
		}
	}
	slices.SortFunc(found, func(a, b kmsg.MetadataResponseTopic) int { return strings.Compare(*a.Topic, *b.Topic) })
	switch {
	case len(found) > 0 || !mustExist:
	case t.given("topic-id"):
		return nil, badArgument(fmt.Sprintf("TopicId '%s' does not exist as expected", t.topicID))
	case t.given("topic"):
		if hint := cli.DidYouMean(t.topic, names); hint != "" {
			fmt.Fprintln(t.errOut, strings.TrimSpace(hint))
		}
		return nil, badArgument(fmt.Sprintf("Topic '%s' does not exist as expected", t.topic))
	}
	return found, nil
}

func (t *tool) selector() (func(kmsg.MetadataResponseTopic) bool, error) {
	if t.given("topic-id") {
		var id metadata.UUID
		if err := id.UnmarshalText([]byte(t.topicID)); err != nil {
			return nil, badArgument(err.Error())
		}
		return func(topic kmsg.MetadataResponseTopic) bool { return topic.TopicID == id }, nil
	}
	// Only a missing --topic means every topic. An empty one is an unset shell
	// variable, and must not delete them all.
	pattern := ".*"
	if t.given("topic") {
		pattern = strings.Trim(strings.NewReplacer(",", "|", " ", "").Replace(t.topic), `"'`)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, badArgument(pattern + " is an invalid regex.")
	}
	whole, err := regexp.Compile("^(?:" + pattern + ")$")
	return func(topic kmsg.MetadataResponseTopic) bool { return whole.MatchString(*topic.Topic) }, err
}

func (t *tool) list(ctx context.Context) error {
	topics, err := t.find(ctx, false)
	if err != nil {
		return err
	}
	var names []string
	for _, topic := range topics {
		names = append(names, *topic.Topic)
	}
	fmt.Fprintln(t.out, strings.Join(names, "\n"))
	return nil
}
