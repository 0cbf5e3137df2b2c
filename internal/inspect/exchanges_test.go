package inspect

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

func exchangeOf(request kmsg.Request, respond func(wire.Header) *wire.Frame) *Exchange {
	header := wire.Header{Key: request.Key(), Version: request.GetVersion(), ClientID: "shop"}
	asked := readRequest(&metadata.Image{}, &threads.Request{Header: header, Body: request.AppendTo(nil)})
	return asked.answered(&metadata.Image{}, header, threads.Outcome{Response: respond(header)})
}

func TestAnExchangeHasNoSecret(t *testing.T) {
	const secret = "hunter2"
	refused := kerr.SaslAuthenticationFailed
	setting := kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: "ssl.key.password", Value: new(secret)}
	written := kmsg.ProduceRequestTopic{Topic: "orders", Partitions: []kmsg.ProduceRequestTopicPartition{{Records: []byte(secret)}}}
	for request, response := range map[kmsg.Request]kmsg.Response{
		&kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte("\x00ann\x00" + secret)}: &kmsg.SASLAuthenticateResponse{
			ErrorCode: refused.Code, ErrorMessage: new(secret), SASLAuthBytes: []byte(secret),
		},
		&kmsg.IncrementalAlterConfigsRequest{
			Resources: []kmsg.IncrementalAlterConfigsRequestResource{{Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{setting}}},
		}: &kmsg.IncrementalAlterConfigsResponse{
			Resources: []kmsg.IncrementalAlterConfigsResponseResource{{}, {ErrorCode: refused.Code, ErrorMessage: new(secret)}},
		},
		&kmsg.ProduceRequest{Version: 9, Topics: []kmsg.ProduceRequestTopic{written}}: &kmsg.ProduceResponse{Topics: []kmsg.ProduceResponseTopic{
			{Topic: "orders", Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: refused.Code, ErrorMessage: new(secret)}}},
		}},
	} {
		shown, err := json.Marshal(exchangeOf(request, func(header wire.Header) *wire.Frame { return wire.Encode(header, response) }))
		require.NoError(t, err)
		assert.Contains(t, string(shown), refused.Message)
		assert.NotContains(t, string(shown), secret)
	}
}

func TestAFetchIsReadWithoutItsRecords(t *testing.T) {
	for _, version := range []int16{4, 11, 12} {
		request := &kmsg.FetchRequest{Version: version, Topics: []kmsg.FetchRequestTopic{{Topic: "orders"}}}
		response := &kmsg.FetchResponse{Topics: []kmsg.FetchResponseTopic{{Topic: "orders"}}}
		for i := range int32(3) {
			request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.FetchRequestTopicPartition{Partition: i, FetchOffset: int64(i)})
			response.Topics[0].Partitions = append(response.Topics[0].Partitions, kmsg.FetchResponseTopicPartition{Partition: i, HighWatermark: 9})
		}
		response.Topics[0].Partitions[1].ErrorCode = kerr.NotLeaderForPartition.Code
		regions := []*wire.Region{{Length: 70_000}, nil, {Length: 80}}
		exchange := exchangeOf(request, func(header wire.Header) *wire.Frame { return wire.EncodeFetch(header, response, regions) })
		at := func(index int32) metadata.TopicPartition {
			return metadata.TopicPartition{Topic: "orders", Partition: index}
		}
		assert.Equal(t, []Part{
			{TopicPartition: at(0), Offset: 0, Count: 70_000, HighWatermark: 9},
			{TopicPartition: at(1), Offset: 1, HighWatermark: 9, Error: "NOT_LEADER_OR_FOLLOWER"},
			{TopicPartition: at(2), Offset: 2, Count: 80, HighWatermark: 9},
		}, exchange.Parts, version)
	}
}

func TestNothingIsReadUntilSomebodyAsks(t *testing.T) {
	var idle tap
	request := &threads.Request{}
	assert.Zero(t, testing.AllocsPerRun(10, func() { idle.look(nil, request) }))
	assert.Nil(t, request.Return)
}

func TestOtherTrafficDoesNotPushAJoinOut(t *testing.T) {
	var busy tap
	busy.finish(nil, &Exchange{API: "JoinGroup"})
	for range rememberedExchanges + 5 {
		busy.finish(nil, &Exchange{API: "Fetch"})
		busy.finish(nil, &Exchange{API: "BrokerHeartbeat", BetweenNodes: true})
	}
	traffic := busy.after(0)
	assert.Equal(t, "JoinGroup", traffic.Done[0].API)
	assert.Len(t, traffic.Done, 1+rememberedExchanges)
	assert.EqualValues(t, 5, traffic.Missed)
}
