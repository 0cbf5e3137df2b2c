package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/metadata"
)

// internalTopics may be meant even before the cluster has made them.
var internalTopics = []string{metadata.OffsetsTopic, metadata.TransactionStateTopic}

// TopicHint is a sentence, after a space, about what may have been meant by a
// topic that does not exist. It is empty when there is nothing to suggest.
func TopicHint(ctx context.Context, client *kgo.Client, topic string) string {
	topics, groups := names(ctx, client)
	if slices.Contains(groups, topic) && !slices.Contains(topics, topic) {
		return fmt.Sprintf(" %q is a consumer group, not a topic.", topic)
	}
	others := slices.DeleteFunc(topics, func(name string) bool { return name == topic })
	return DidYouMean(topic, append(others, internalTopics...))
}

// GroupHint is TopicHint for a group that does not exist.
func GroupHint(ctx context.Context, client *kgo.Client, group string) string {
	topics, groups := names(ctx, client)
	if slices.Contains(topics, group) || DidYouMean(group, internalTopics) != "" || slices.Contains(internalTopics, group) {
		return fmt.Sprintf(" %q names a topic, not a group: `kafka-consumer-groups.sh --list` shows the groups.", group)
	}
	return DidYouMean(group, groups)
}

// names ignores failures, because a hint made from part of the names still helps.
func names(ctx context.Context, client *kgo.Client) (topics, groups []string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	admin := kadm.NewClient(client)
	listedTopics, _ := admin.ListTopicsWithInternal(ctx)
	listedGroups, _ := admin.ListGroups(ctx)
	return listedTopics.Names(), listedGroups.Groups()
}
