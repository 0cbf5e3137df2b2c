package quotas

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var kilobyteASecond = quota{bytesPerSecond: 1000, windows: 11, window: time.Second}

func TestAQuotaLetsABurstThroughAndThenPauses(t *testing.T) {
	var rate byteRate
	start := time.Unix(0, 0)
	assert.Zero(t, rate.add(kilobyteASecond, start, 10_000))
	assert.Equal(t, 2*time.Second, rate.add(kilobyteASecond, start, 2000))
	rate.takeBack(2000)
	assert.Equal(t, 1500*time.Millisecond, rate.add(kilobyteASecond, start.Add(500*time.Millisecond), 2000))
	assert.Zero(t, rate.add(kilobyteASecond, start.Add(11*time.Second), 10_000), "the first window has slid out")
}

func TestAClientThatHeedsItsPausesGetsAboutItsQuota(t *testing.T) {
	var rate byteRate
	start, sent := time.Unix(0, 0), 0
	for now := start; now.Sub(start) < time.Hour; sent += 100 {
		now = now.Add(time.Millisecond + rate.add(kilobyteASecond, now, 100))
	}
	assert.InEpsilon(t, 1000, float64(sent)/3600, 0.15)
}
