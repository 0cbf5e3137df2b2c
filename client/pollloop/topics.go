package pollloop

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// subscription is what the consumer wants, and what came of it last time.
type subscription struct {
	active  bool
	topics  []string
	pattern *regexp.Regexp // if set, topics are those that matched at the last look

	lastAssigned   []Partition
	lastGeneration int32
	divided        map[string]int32
	nextLook       time.Time
}

// watchTopics asks for a rebalance when there is something new to share out.
// The coordinator does not: it never looks at topics. So new partitions stay
// unread until the group's leader next looks, after metadata.max.age.ms.
func (c *Consumer) watchTopics(ctx context.Context) error {
	s := &c.subscription
	if time.Now().Before(s.nextLook) {
		return nil
	}
	s.nextLook = time.Now().Add(5 * turn)
	if s.pattern != nil {
		if err := c.matchTopics(ctx); err != nil {
			return err
		}
	}
	counts, err := c.countPartitions(ctx, slices.Concat(s.topics, slices.Collect(maps.Keys(s.divided))))
	if err != nil {
		return err
	}
	for topic, count := range s.divided {
		if counts[topic] != count {
			c.member.requestRejoin("cached metadata has changed")
		}
	}
	// A topic that is missing is probably being created.
	if !slices.Contains(slices.Collect(maps.Values(counts)), 0) {
		s.nextLook = time.Now().Add(c.settings.MetadataMaxAge)
	}
	return nil
}

func (c *Consumer) matchTopics(ctx context.Context) error {
	all, err := kadm.NewClient(c.client).ListTopicsWithInternal(ctx)
	if err != nil {
		return err
	}
	matching := slices.DeleteFunc(all.Names(), func(topic string) bool {
		return !c.subscription.pattern.MatchString(topic) || all[topic].IsInternal && c.settings.excludeInternal
	})
	if !slices.Equal(matching, c.subscription.topics) {
		c.subscription.topics = matching
		c.member.requestRejoin("subscription has changed")
	}
	return nil
}

// countPartitions gives 0 for a topic that does not exist. Any goroutine may call it.
func (c *Consumer) countPartitions(ctx context.Context, topics []string) (map[string]int32, error) {
	counts := map[string]int32{}
	request := kmsg.MetadataRequest{AllowAutoTopicCreation: c.settings.autoCreateTopics}
	for _, topic := range topics {
		if _, repeated := counts[topic]; !repeated {
			counts[topic] = 0
			request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
		}
	}
	if len(topics) == 0 {
		return counts, nil // a request that names no topic asks for all
	}
	response, err := request.RequestWith(ctx, c.client)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		if topic.ErrorCode == kerr.InvalidTopicException.Code {
			return nil, cli.InvalidTopic(*topic.Topic)
		}
		if topic.ErrorCode == kerr.TopicAuthorizationFailed.Code {
			return nil, cli.TopicDenied(*topic.Topic)
		}
		counts[*topic.Topic] = int32(len(topic.Partitions))
	}
	return counts, nil
}
