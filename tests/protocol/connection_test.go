package protocol

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestAMalformedFrameClosesOnlyItsOwnConnection(t *testing.T) {
	bystander := connect(t)
	topic := bystander.Topic(1)
	frame := func(content ...byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
	}
	// A header is a key, a version, a correlation id and the length of a client id.
	metadataV1 := func(body ...byte) []byte {
		return frame(append([]byte{0, 3, 0, 1, 0, 0, 0, 7, 0, 0}, body...)...)
	}
	for name, malformed := range map[string][]byte{
		"a negative size":            {0xff, 0xff, 0xff, 0xff},
		"a size past the limit":      {0x7f, 0xff, 0xff, 0xff},
		"an empty frame":             frame(),
		"half a header":              frame(0, 3, 0, 1, 0),
		"an unknown key":             frame(0x30, 0x39, 0, 0, 0, 0, 0, 7, 0, 0),
		"a negative key":             frame(0xff, 0xff, 0, 0, 0, 0, 0, 7, 0, 0),
		"a client id past the frame": frame(0, 3, 0, 1, 0, 0, 0, 7, 0x10, 0, 'a'),
		"no body":                    metadataV1(),
		"an array past the frame":    metadataV1(0x7f, 0xff, 0xff, 0xff),
		"a string past the frame":    metadataV1(0, 0, 0, 1, 0, 9, 'a'),
		"HTTP":                       []byte("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
		"TLS":                        {0x16, 0x03, 0x01, 0x02, 0x00, 0x01, 0x00, 0x01, 0xfc, 0x03, 0x03},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t)
			_, err := c.Write(malformed)
			require.NoError(t, err)
			c.RequireClosed()
		})
		bystander.Append(topic, name)
	}
}

func TestARequestMayArriveAByteAtATime(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	request := harness.Produce(topic, 0, harness.NewBatch("a").Bytes())
	request.Version = harness.ProduceVersion
	for _, b := range new(kmsg.RequestFormatter).AppendRequest(nil, request, -5) { // and with a null client id
		_, err := c.Write([]byte{b})
		require.NoError(t, err)
	}
	response, err := c.Receive(cluster.Pending{Request: request, CorrelationID: -5})
	require.NoError(t, err)
	harness.OK(t, response.(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorCode)
}

func TestRequestsInFlightAreHandledInOrder(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	waiting := harness.Fetch(topic, 0, 0)
	waiting.MinBytes, waiting.MaxWaitMillis = 1, 300

	fetch := harness.Begin(c, harness.FetchVersion, waiting)
	var produces []func() *kmsg.ProduceResponse
	for i := range 20 {
		produces = append(produces, harness.Begin(c, harness.ProduceVersion, harness.Produce(topic, 0, harness.NewBatch(fmt.Sprint(i)).Bytes())))
	}

	assert.Empty(t, fetch().Topics[0].Partitions[0].RecordBatches, "the writes behind the fetch must wait for it")
	for i, produce := range produces {
		assert.EqualValues(t, i, produce().Topics[0].Partitions[0].BaseOffset)
	}
}

func TestUnknownTagsAreSkipped(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	request := harness.Produce(topic, 0, harness.NewBatch("a").Bytes())
	request.UnknownTags.Set(77, []byte("from a newer client"))
	request.Topics[0].Partitions[0].UnknownTags.Set(78, []byte("and another"))
	harness.OK(t, harness.Ask(c, harness.ProduceVersion, request).Topics[0].Partitions[0].ErrorCode)
}
