package limits

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/tests/harness"
)

func TestAVeryLargeTimestampLimitMeansWhatItSays(t *testing.T) {
	t.Parallel()
	const millennium = 1000 * 365 * 24 * 3600 * 1000 // too long for a time.Duration
	now := time.Now()
	for _, c := range []struct {
		name             string
		limit, timestamp int64
		want             *kerr.Error
	}{
		{"microseconds under the largest limit", math.MaxInt64, now.UnixMicro(), nil},
		{"nanoseconds under the largest limit", math.MaxInt64, now.UnixNano(), nil},
		{"microseconds under nearly the largest", math.MaxInt64 - 1, now.UnixMicro(), nil},
		{"half a millennium under a whole one", millennium, now.UnixMilli() + millennium/2, nil},
		{"microseconds under a millennium", millennium, now.UnixMicro(), kerr.InvalidTimestamp},
	} {
		conn := harness.Dial(t, harness.Broker(t).Address)
		topic := conn.Topic(1, "message.timestamp.after.max.ms="+strconv.FormatInt(c.limit, 10))
		harness.Code(t, c.want, conn.Produce(topic, batchAt(c.timestamp, "from the future")).ErrorCode, c.name)
	}
}
