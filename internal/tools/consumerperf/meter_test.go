package consumerperf

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
)

func TestRatesLeaveOutTheTimeWithNoPartition(t *testing.T) {
	var out strings.Builder
	var clock time.Time
	pass := func(seconds time.Duration) { clock = clock.Add(seconds * time.Second) }
	date, err := parseDateFormat("ss")
	require.NoError(t, err)
	m := &meter{out: &out, date: date, now: func() time.Time { return clock }}
	two := []pollloop.Partition{{Partition: 0}, {Partition: 1}}
	megabytes := func(n int) []*kgo.Record {
		return slices.Repeat([]*kgo.Record{{Key: make([]byte, 1<<19), Value: make([]byte, 1<<19)}}, n)
	}

	m.start()
	pass(3)
	m.Assigned(two, two, 1)
	m.printProgress(5 * time.Second) // too early
	pass(2)
	m.count(megabytes(10))
	m.printProgress(5 * time.Second)

	m.Revoked(two[:1]) // it goes on reading the other
	pass(4)
	m.Assigned(nil, two[1:], 2)
	m.Lost(two[1:])
	pass(1)
	m.Assigned(two, two, 3)
	m.count(megabytes(20))
	m.printProgress(5 * time.Second)
	m.printSummary()

	assert.Equal(t, "05, 0, 10.0000, 2.0000, 10, 2.0000, 3000, 2000, 5.0000, 5.0000\n"+
		"10, 0, 30.0000, 4.0000, 30, 4.0000, 1000, 4000, 5.0000, 5.0000\n"+
		"00, 10, 30.0000, 3.0000, 30, 3.0000, 4000, 6000, 5.0000, 5.0000\n", out.String())
}

func TestDatesAreWrittenAsJavaWritesThem(t *testing.T) {
	moment := time.Date(2027, time.March, 4, 17, 6, 7, 80e6, time.FixedZone("KST", 9*3600))
	for pattern, want := range map[string]string{
		"yyyy-MM-dd HH:mm:ss:SSS":     "2027-03-04 17:06:07:080",
		"EEE MMM d 'at' h:mm a z":     "Thu Mar 4 at 5:06 PM KST",
		"yy년 M월 H 'o''clock' 1 XXX Z": "27년 3월 17 o'clock 1 +09:00 +0900",
	} {
		date, err := parseDateFormat(pattern)
		require.NoError(t, err)
		assert.Equal(t, want, date.format(moment))
	}
	for pattern, complaint := range map[string]string{"yyyy-qq": "q is not one of", "HH 'o": "not closed"} {
		_, err := parseDateFormat(pattern)
		assert.ErrorContains(t, err, complaint)
	}
}
