package protocol

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// sessionReader fetches one topic in a session.
type sessionReader struct {
	*harness.Conn
	version   int16
	topic     string
	topicID   [16]byte
	id, epoch int32
	maxBytes  int32
}

type fetchOffsets map[int32]int64

func newSessionReader(c *harness.Conn, version int16, topic string) *sessionReader {
	return &sessionReader{Conn: c, version: version, topic: topic, topicID: c.Metadata(topic).Topics[0].TopicID, maxBytes: 1 << 20}
}

func (r *sessionReader) request(changed fetchOffsets, forgotten ...int32) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.SessionID, request.SessionEpoch, request.MaxBytes = r.id, r.epoch, r.maxBytes
	for partition := range int32(10) {
		if offset, named := changed[partition]; named {
			topic := harness.Fetch(r.topic, partition, offset).Topics[0]
			topic.TopicID = r.topicID
			request.Topics = append(request.Topics, topic)
		}
	}
	if forgotten != nil {
		request.ForgottenTopics = []kmsg.FetchRequestForgottenTopic{{Topic: r.topic, TopicID: r.topicID, Partitions: forgotten}}
	}
	return request
}

// fetch returns a line for each partition of the response.
func (r *sessionReader) fetch(changed fetchOffsets, forgotten ...int32) []string {
	return r.read(harness.Ask(r.Conn, r.version, r.request(changed, forgotten...)))
}

func (r *sessionReader) read(response *kmsg.FetchResponse) (lines []string) {
	r.T.Helper()
	harness.OK(r.T, response.ErrorCode)
	r.id, r.epoch = response.SessionID, r.epoch+1
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			line := fmt.Sprintf("%d: %d-%d %v", p.Partition, p.LogStartOffset, p.HighWatermark, harness.Values(harness.Records(r.T, withoutError(p))))
			if p.ErrorCode != 0 {
				line = fmt.Sprintf("%d: %s", p.Partition, kerr.TypedErrorForCode(p.ErrorCode).Message)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func withoutError(p kmsg.FetchResponseTopicPartition) kmsg.FetchResponseTopicPartition {
	p.ErrorCode = 0
	return p
}

func (r *sessionReader) write(partition int32, value string) {
	produced := harness.Ask(r.Conn, harness.ProduceVersion, harness.Produce(r.topic, partition, harness.NewBatch(value).Bytes()))
	harness.OK(r.T, produced.Topics[0].Partitions[0].ErrorCode)
}

func (r *sessionReader) refusedWith(want *kerr.Error, version int16, request *kmsg.FetchRequest) {
	r.T.Helper()
	response := harness.Ask(r.Conn, version, request)
	harness.Code(r.T, want, response.ErrorCode)
	assert.Zero(r.T, response.SessionID)
	assert.Empty(r.T, response.Topics)
}

func TestAFetchSessionCarriesOnlyWhatHasChanged(t *testing.T) {
	for _, version := range []int16{7, 12, 13, 18} {
		c := connect(t)
		r := newSessionReader(c, version, c.Topic(3))
		assert.Equal(t, []string{"0: 0-0 []", "1: 0-0 []"}, r.fetch(fetchOffsets{0: 0, 1: 0}))
		require.NotZero(t, r.id)
		assert.Empty(t, r.fetch(nil))

		r.write(0, "a")
		assert.Equal(t, []string{"0: 0-1 [a]"}, r.fetch(nil))
		assert.Equal(t, []string{"0: 0-1 [a]"}, r.fetch(nil), "only the reader moves its offset")
		assert.Empty(t, r.fetch(fetchOffsets{0: 1}))
		harness.OK(t, c.DeleteRecords(r.topic, 1).ErrorCode)
		assert.Equal(t, []string{"0: 1-1 []"}, r.fetch(nil))

		assert.Equal(t, []string{"2: 0-0 []"}, r.fetch(fetchOffsets{2: 0}, 1))
		r.write(1, "forgotten")
		assert.Empty(t, r.fetch(nil))

		// An error is repeated, and its end is news.
		assert.Equal(t, []string{"2: OFFSET_OUT_OF_RANGE"}, r.fetch(fetchOffsets{2: 5}))
		assert.Equal(t, []string{"2: OFFSET_OUT_OF_RANGE"}, r.fetch(nil))
		assert.Equal(t, []string{"2: 0-0 []"}, r.fetch(fetchOffsets{2: 0}))

		// A partition that the request does not name ends its wait.
		request := r.request(nil)
		request.MinBytes, request.MaxWaitMillis = 1, 10*harness.PatienceMillis
		parked := harness.Begin(connect(t), version, request)
		r.write(2, "b")
		assert.Equal(t, []string{"2: 0-1 [b]"}, r.read(parked()))
	}
}

func TestThePartitionsOfASessionTakeTurns(t *testing.T) {
	c := connect(t)
	r := newSessionReader(c, 13, c.Topic(2))
	r.maxBytes = 1
	r.fetch(fetchOffsets{0: 0, 1: 0})
	r.write(0, "a")
	r.write(1, "b")
	assert.Equal(t, []string{"0: 0-1 [a]", "1: 0-1 []"}, r.fetch(nil))
	assert.Equal(t, []string{"1: 0-1 [b]"}, r.fetch(nil))
	assert.Equal(t, []string{"0: 0-1 [a]"}, r.fetch(nil))
}

func TestHowAFetchSessionIsRefusedAndEnded(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	open := func() *sessionReader {
		r := newSessionReader(c, 13, topic)
		r.fetch(fetchOffsets{0: 0})
		return r
	}
	r := open()
	repeated := r.request(nil)
	r.fetch(nil)
	r.refusedWith(kerr.InvalidFetchSessionEpoch, 13, repeated)
	r.refusedWith(kerr.FetchSessionTopicIDError, 12, r.request(nil))
	assert.Empty(t, r.fetch(nil), "a refusal leaves the session as it was")

	for name, end := range map[string]func(*sessionReader){
		"the final epoch":          func(r *sessionReader) { r.epoch = -1; r.fetch(fetchOffsets{0: 0}); assert.Zero(t, r.id) },
		"a new session":            func(r *sessionReader) { r.epoch = 0; assert.Len(t, r.fetch(fetchOffsets{0: 0}), 1) },
		"forgetting all that's in": func(r *sessionReader) { r.fetch(nil, 0); assert.Zero(t, r.id) },
	} {
		t.Log(name)
		r := open()
		next := r.request(nil)
		end(r)
		r.refusedWith(kerr.FetchSessionIDNotFound, 13, next)
	}
}

func TestASessionDoesNotReadATopicThatWasMadeAgain(t *testing.T) {
	c := connect(t)
	r := newSessionReader(c, 13, c.Topic(1))
	r.fetch(fetchOffsets{0: 0})
	deleted := harness.Ask(c, 4, &kmsg.DeleteTopicsRequest{TopicNames: []string{r.topic}, TimeoutMillis: harness.PatienceMillis})
	harness.OK(t, deleted.Topics[0].ErrorCode)
	c.Create(harness.NewTopic(r.topic, 1, 1))
	harness.WaitFor(t, "the new topic", true, func() bool { return c.Metadata(r.topic).Topics[0].TopicID != r.topicID })
	harness.WaitFor(t, "a write", 0, func() int16 { return c.Produce(r.topic, harness.NewBatch("new")).ErrorCode })

	want := "0: UNKNOWN_TOPIC_ID"
	if harness.OnKafka() {
		want = "0: INCONSISTENT_TOPIC_ID" // its session remembers the name too
	}
	assert.Equal(t, []string{want}, r.fetch(nil))
	r.topicID = c.Metadata(r.topic).Topics[0].TopicID
	assert.Contains(t, r.fetch(fetchOffsets{0: 0}), "0: 0-1 [new]")
}
