package limits

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestAThousandPartitionsAndTwoThousandConnectionsAreOrdinary(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, 4096)
	harness.OK(t, b.bystander.CreateTopics(harness.NewTopic("wide", 1000, 1))[0].ErrorCode)
	harness.Wait(t, func() error {
		return kerr.ErrorForCode(harness.Ask(b.bystander, 7, harness.ListOffsets("wide", 999, harness.Latest)).Topics[0].Partitions[0].ErrorCode)
	})
	var answers []func() *kmsg.FetchResponse
	for i := range 2000 {
		poll := endlessPoll("wide")
		poll.MinBytes, poll.Topics[0].Partitions = 1, slices.Repeat(poll.Topics[0].Partitions, 50)
		for j := 1; j < 50; j++ {
			poll.Topics[0].Partitions[j].Partition = int32(1 + (i+j)%999)
		}
		answers = append(answers, harness.Begin(b.dial(), 12, poll))
	}
	b.bystander.Append("wide", "for everyone")
	for _, answer := range answers {
		require.Equal(t, []string{"for everyone"}, harness.Values(harness.Records(t, answer().Topics[0].Partitions[0])))
	}
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, "max.connections=50")
	vanish := b.flood(60, nil)
	b.dial().RequireClosed()
	b.events().Await("connection-refused", harness.Mentions("cause", "max.connections"))
	b.requireServing()
	vanish()
	b.awaitRoomFor(1)
}

func TestABrokerIsGivenNoMorePartitionsThanItCanOpen(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, 200)
	conn := b.bystander
	results := conn.CreateTopics(harness.NewTopic("first", 90, 1), harness.NewTopic("over", 10, 1), harness.NewTopic("last", 9, 1))
	harness.OK(t, results[0].ErrorCode)
	require.Equal(t, kerr.PolicyViolation.Code, results[1].ErrorCode)
	require.Contains(t, *results[1].ErrorMessage, "Broker 1 has 91 partition replica(s) and cannot take 10 more. Its limit is 100")
	harness.OK(t, results[2].ErrorCode)
	conn.AwaitLeaders("last")

	grow := &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: "last", Count: 10}}, TimeoutMillis: harness.PatienceMillis}
	harness.Code(t, kerr.PolicyViolation, harness.Ask(conn, 3, grow).Topics[0].ErrorCode)
	harness.Ask(conn, 12, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: new("mentioned")}}, AllowAutoTopicCreation: true})
	b.events().Await("auto-creation-failed", harness.Is("topic", "mentioned"), harness.Mentions("cause", "Broker 1 has 100"))

	harness.Ask(conn, 5, &kmsg.DeleteTopicsRequest{TopicNames: []string{"first"}, TimeoutMillis: harness.PatienceMillis})
	harness.OK(t, harness.Ask(conn, 3, grow).Topics[0].ErrorCode)
}

func TestARequestForTooManyTopicsCreatesNone(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles)
	var topics []kmsg.CreateTopicsRequestTopic
	for i := range 10_001 {
		topics = append(topics, harness.NewTopic(strconv.Itoa(i), 1, 1))
	}
	harness.Code(t, kerr.PolicyViolation, b.bystander.CreateTopics(topics...)[0].ErrorCode)
	harness.Code(t, kerr.UnknownTopicOrPartition, b.bystander.Metadata("0").Topics[0].ErrorCode)
}

func TestRunningOutOfDescriptorsIsSurvived(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, 200, "replica.lag.time.max.ms=2000")
	conn := b.bystander
	rolling := conn.Topic(1, "segment.ms=1", "retention.ms=-1")
	written := int64(0)
	write := func() int16 { // each of these needs a new segment
		request := harness.Produce(rolling, 0, harness.BatchOf(10*written, kmsg.Record{Value: []byte("a")}).Bytes())
		request.Acks = 1 // with all, the answer waits until the folder can be opened and synced
		result := harness.Ask(conn, 9, request).Topics[0].Partitions[0]
		if result.ErrorCode == 0 {
			require.Equal(t, written, result.BaseOffset)
			written++
		}
		return result.ErrorCode
	}

	b.requireServing()
	vanish := b.flood(200, nil)
	b.events().Await("connection-refused", harness.Mentions("cause", "ulimit -n"))
	for range 10 {
		harness.OK(t, write(), "connections leave some descriptors to the logs")
	}
	// A rolled segment is closed once it is flushed, so writes alone use up no descriptors.
	// Partitions do: each keeps its active segment open, and 50 are left for them.
	harness.OK(t, conn.CreateTopics(harness.NewTopic("wide", 70, 1))[0].ErrorCode)
	b.events().Await("replica-not-opened")
	harness.WaitFor(t, "the write's error code", kerr.KafkaStorageError.Code, write)
	b.requireServing()
	harness.OK(t, conn.CreateTopics(harness.NewTopic("late", 3, 1))[0].ErrorCode)

	vanish()
	harness.WaitFor(t, "the write's error code", 0, write)
	conn.AwaitLeaders("wide")
	conn.AwaitLeaders("late")
	require.Equal(t, written, conn.Append(rolling, "synced"))
	require.Len(t, b.dial().ReadAll(rolling, 0), int(written)+1)
	b.requireServing()
}
