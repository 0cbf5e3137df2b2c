package wire

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
)

func TestEveryByteOfARequestHasItsField(t *testing.T) {
	value := strings.Repeat("가", 100) // its length takes two bytes
	request := &kmsg.ProduceRequest{Version: produceVersion, Acks: -1, Topics: []kmsg.ProduceRequestTopic{{
		Topic:      "orders",
		Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: 3, Records: records.NewBatch([]records.Record{{Value: []byte(value)}}, time.UnixMilli(77))}},
	}}}
	var out strings.Builder
	f := &fields{out: &out, rest: kmsg.NewRequestFormatter(kmsg.FormatterClientID("me")).AppendRequest(nil, request, 9)}
	describeRequest(f)

	assert.Empty(t, f.rest)
	for _, want := range []string{
		"  ff ff                     acks = -1", "correlation_id = 9", `client_id = "me"`, `name = "orders"`, "index = 3",
		"max_timestamp = 77", "key = null", `value = "` + value + `"`, "headers = 0",
	} {
		assert.Contains(t, out.String(), want+"\n")
	}
}

func TestEveryByteOfAResponseHasItsField(t *testing.T) {
	response := &kmsg.ProduceResponse{Version: produceVersion, ThrottleMillis: 5, Topics: []kmsg.ProduceResponseTopic{{
		Topic: "orders", Partitions: []kmsg.ProduceResponseTopicPartition{{BaseOffset: 1 << 40, LogAppendTime: -1}},
	}}}
	body := response.AppendTo(make([]byte, 4))
	var out strings.Builder
	f := &fields{out: &out, rest: append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)}
	describeResponse(f)

	assert.Empty(t, f.rest)
	for _, want := range []string{"base_offset = 1099511627776", "log_append_time = -1", "throttle_time_ms = 5"} {
		assert.Contains(t, out.String(), want+"\n")
	}
}
