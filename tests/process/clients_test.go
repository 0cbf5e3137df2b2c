package process

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/tests/harness"
)

// client is a Kafka client, given no setting but where to start reading.
type client struct {
	produce func(address, topic string, values ...string)
	consume func(address, topic, group string, count int) []string
}

// requireResumes has a client write to a topic that does not exist yet, read in a
// group, and read on from that group's commit.
func requireResumes(t *testing.T, c client) {
	t.Helper()
	address, topic, group := harness.Broker(t).Address, harness.Name(t), harness.Name(t)
	c.produce(address, topic, "one", "two", "셋")
	require.Equal(t, []string{"one", "two", "셋"}, c.consume(address, topic, group, 3))
	c.produce(address, topic, "four", "five")
	require.Equal(t, []string{"four", "five"}, c.consume(address, topic, group, 2))
}

func TestFranzGoResumesFromItsCommit(t *testing.T) {
	t.Parallel()
	requireResumes(t, client{
		produce: func(address, topic string, values ...string) {
			producer := harness.Client(t, []string{address})
			_, err := kadm.NewClient(producer).CreateTopic(harness.Context(t), -1, -1, nil, topic) // it does not ask for one by itself
			if !errors.Is(err, kerr.TopicAlreadyExists) {
				require.NoError(t, err)
			}
			for _, value := range values {
				require.NoError(t, producer.ProduceSync(harness.Context(t), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
			}
		},
		consume: func(address, topic, group string, count int) []string {
			consumer := harness.Client(t, []string{address}, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group))
			defer consumer.Close()
			records := poll(t, consumer, count)
			require.NoError(t, consumer.CommitUncommittedOffsets(harness.Context(t)))
			return harness.Values(records)
		},
	})
}
