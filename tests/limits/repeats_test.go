package limits

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis"
	"glassbroker/tests/harness"
)

// lists returns every list in a sample request, at any depth.
func lists(value reflect.Value) (found []reflect.Value) {
	switch {
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		return append(lists(value.Index(0)), value)
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			found = append(found, lists(field)...)
		}
	}
	return found
}

// swollen yields the sample once for each of its lists, with that list's entry
// repeated as often as asked, or as fits in a request.
func swollen(request kmsg.Request, times int) func(func(kmsg.Request) bool) {
	return func(yield func(kmsg.Request) bool) {
		for _, list := range lists(reflect.ValueOf(request).Elem()) {
			one, size := list.Slice(0, 1), len(request.AppendTo(nil))
			list.Set(reflect.Append(one, one.Index(0)))
			if each := len(request.AppendTo(nil)) - size; each > 0 { // or this version lacks the list
				for list.Len() < min(times, (2*megabyte-size-10)/each) {
					list.Set(reflect.Append(list, one.Index(0)))
				}
				if !yield(request) {
					return
				}
			}
			list.Set(list.Slice(0, 1))
		}
	}
}

func TestNoListInAnyRequestCanExhaustTheBroker(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, append(smallAccount, "auto.create.topics.enable=false")...)
	created := b.bystander.CreateTopics(harness.NewTopic("wide", 200, 1))[0]
	member := b.bystander.Member("group", "wide")
	member.Settle()
	table := slices.DeleteFunc(apis.Table(), func(api apis.API) bool { return api.Route == apis.Internal })
	// These go last, so that the others meet the topic and the member.
	rank := func(api apis.API) int {
		return slices.Index([]kmsg.Key{kmsg.LeaveGroup, kmsg.JoinGroup, kmsg.DeleteTopics}, api.Key)
	}
	slices.SortStableFunc(table, func(a, b apis.API) int { return rank(a) - rank(b) })
	long := strings.Repeat("n", 30_000)
	for _, api := range table {
		for _, n := range []names{{"wide", "group", member.ID, created.TopicID}, {topic: long, group: long}, {topic: "wide", group: long, topicID: created.TopicID}} {
			for request := range swollen(n.sample(api, api.Max), 9_000) {
				if join, is := request.(*kmsg.JoinGroupRequest); is {
					join.RebalanceTimeoutMillis = 1
				}
				b.atOnce(1, request)
				require.True(t, b.Running(), api.Key.Name())
			}
		}
	}
	b.requireServing()
}

func TestDecodingIsBoundedForEveryHandlerAtOnce(t *testing.T) {
	t.Parallel()
	b := startCapped(t, 640*megabyte, plentyFiles)
	var entry kmsg.DescribeTopicPartitionsRequestTopic
	entry.UnknownTags.Set(1, nil) // four bytes that decode to a whole map
	request := &kmsg.DescribeTopicPartitionsRequest{Topics: slices.Repeat([]kmsg.DescribeTopicPartitionsRequestTopic{entry}, 250_000)}
	require.Equal(t, make([]kmsg.Response, 8), b.atOnce(8, request))
	b.awaitClosedFor("names too many things")
	b.requireServing()
}

func TestARepeatedNameIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles)
	conn := b.bystander
	created := conn.CreateTopics(harness.NewTopic("keyed", 20, 1, "cleanup.policy=compact"))[0]

	metadata := &kmsg.MetadataRequest{}
	for i := range 1000 {
		metadata.Topics = append(metadata.Topics, kmsg.MetadataRequestTopic{TopicID: created.TopicID, Topic: new(fmt.Sprint(i))})
	}
	require.Len(t, harness.Ask(conn, 12, metadata).Topics, 1)

	fetch := harness.Fetch(b.topic, 0, 0)
	fetch.MinBytes, fetch.Topics[0].Partitions = 0, slices.Repeat(fetch.Topics[0].Partitions, 1000)
	require.Len(t, harness.Ask(conn, 12, fetch).Topics[0].Partitions, 1)

	search := harness.ListOffsets(b.topic, 0, 1)
	search.Topics = slices.Repeat(search.Topics, 2)
	harness.Code(t, kerr.InvalidRequest, harness.Ask(conn, 7, search).Topics[0].Partitions[0].ErrorCode)

	produce := harness.Produce(b.topic, 0, harness.NewBatch("a").Bytes())
	produce.Topics = slices.Repeat(produce.Topics, 2)
	harness.Code(t, kerr.InvalidRequest, harness.Ask(conn, 9, produce).Topics[1].Partitions[0].ErrorCode)
	require.EqualValues(t, 1, conn.Offset(b.topic, harness.Latest))

	// Each record lacks its key, and only so many are named.
	produce = harness.Produce("keyed", 0, harness.NewBatch(make([]string, 2000)...).Bytes())
	keyless := &produce.Topics[0]
	for partition := int32(1); partition < 20; partition++ {
		keyless.Partitions = append(keyless.Partitions, kmsg.ProduceRequestTopicPartition{Partition: partition, Records: keyless.Partitions[0].Records})
	}
	named := 0
	for _, result := range harness.Ask(conn, 9, produce).Topics[0].Partitions {
		harness.Code(t, kerr.InvalidRecord, result.ErrorCode)
		named += len(result.ErrorRecords)
	}
	require.Equal(t, 10_000, named)
}
